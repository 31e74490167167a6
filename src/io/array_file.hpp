#pragma once

#include "array/annotated.hpp"
#include "base/input.hpp"
#include "io/text/table.hpp"

namespace gpuc {
namespace gdal {
struct Origin;
}

struct ArrayFile {
  AnnotatedArray array;
  std::vector<std::string> warnings = {};   ///< What the user should be told was assumed, a line each.
  std::vector<std::string> omissions = {};  ///< What the file holds and the raster does not, to follow "would lose".
  std::optional<text::TableFacts> table = {};
  std::vector<std::filesystem::path> sources = {};       ///< The files that a VRT draws on.
  std::shared_ptr<const gdal::Origin> origin = {};       ///< Null unless GDAL would read just these values again.
  bool is_held_whole = false;                            ///< In memory, since its format cannot be read in parts.
  std::optional<std::array<std::size_t, 2>> block = {};  ///< The rows and columns that are decoded at a time.
  std::vector<std::size_t> overview_widths = {};         ///< By level.
};

struct ArrayFileOptions {
  /// The name of an array in a container. Or else, between commas, the names of columns or bands counted from 1.
  std::optional<std::string> part = {};
  text::TableOptions table = {};
  std::optional<std::size_t> overview = {};  ///< A level that `overview_widths` has, to read in place of the raster.
  bool operator==(const ArrayFileOptions&) const = default;
};

/// Any array, raster or picture, by its content, with values as they are stored. GDAL reads a file that is
/// georeferenced, has no-data or a mask, or has sidecars. Only those, TIFF, safetensors, and .npy in row-major order
/// are left on the disk.
ArrayFile open_array_file(Input input, const ArrayFileOptions& options = {});

/// Whether open_array_file() would read it as a picture or through GDAL, rather than as read_array() does.
bool is_picture_or_raster(Input& input);

/// Those that a part names, from 1. Empty if there is no part.
std::vector<std::size_t> parse_bands(const std::optional<std::string>& part);

/// For a reader that has taken those bands of so many.
void note_unread_bands(ArrayFile& file, std::span<const std::size_t> taken, std::size_t bands);

}  // namespace gpuc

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
  std::vector<std::filesystem::path> sources = {};  ///< The files that a VRT draws on.
  std::shared_ptr<const gdal::Origin> origin = {};  ///< Null unless GDAL would read just these values again.
};

struct ArrayFileOptions {
  std::optional<std::size_t> band = {};  ///< From 1.
  text::TableOptions table = {};
  bool operator==(const ArrayFileOptions&) const = default;
};

/// Any array, raster or picture, by its content, with values as they are stored. GDAL reads a file that is
/// georeferenced, has no-data or a mask, or has sidecars. Only those, TIFF, and .npy in row-major order are left on the
/// disk.
ArrayFile open_array_file(Input input, const ArrayFileOptions& options = {});

/// Whether open_array_file() would read it as a picture or through GDAL, rather than as read_array() does.
bool is_picture_or_raster(Input& input);

/// For a reader that has taken one band of so many.
void note_unread_bands(ArrayFile& file, std::size_t bands);

}  // namespace gpuc

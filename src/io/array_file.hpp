#pragma once

#include "array/annotated.hpp"
#include "base/input.hpp"
#include "io/text/table.hpp"

namespace gpuc {
namespace gdal {
struct Origin;
}

/// An opened array file, with what a command should know of it. The array keeps the file open if it needs to.
struct ArrayFile {
  AnnotatedArray array;
  std::vector<std::string> warnings = {};   ///< What the user should be told was assumed, a line each.
  std::vector<std::string> omissions = {};  ///< What the array lacks of the file, to follow "would lose".
  std::optional<text::TableFacts> table = {};
  std::vector<std::filesystem::path> sources = {};       ///< The files that a VRT draws on.
  std::shared_ptr<const gdal::Origin> origin = {};       ///< How GDAL can reopen it. Null if it cannot.
  BandColours colours = BandColours::Unknown;            ///< The file's labels, if all its bands were taken.
  bool is_held_whole = false;                            ///< In memory, since its format cannot be read in parts.
  std::optional<std::array<std::size_t, 2>> block = {};  ///< The rows and columns that are decoded at a time.
  std::vector<std::size_t> overview_widths = {};         ///< By level.
};

struct ArrayFileOptions {
  /// The PART of FILE:PART: an array's name in a container, or a comma-separated list of columns or of bands from 1.
  std::optional<std::string> part = {};
  text::TableOptions table = {};
  std::optional<std::size_t> overview = {};  ///< A level that `overview_widths` has, to read in place of the raster.
  bool operator==(const ArrayFileOptions&) const = default;
};

/// Opens any array, raster or picture, by its content, with its values as they are stored.
/// GDAL reads a file that has georeferencing, no-data, a mask or sidecars. Such files, TIFF, safetensors and row-major
/// .npy are read on demand. Most others are read whole.
ArrayFile open_array_file(Input input, const ArrayFileOptions& options = {});

/// Whether open_array_file() would read it as a picture or through GDAL, rather than as read_array() does.
bool is_picture_or_raster(Input& input);

/// The bands that a part lists, which count from 1. Empty if there is no part.
std::vector<std::size_t> parse_bands(const std::optional<std::string>& part);

/// Adds an omission if `taken` leaves out any of the file's `bands`.
void note_unread_bands(ArrayFile& file, std::span<const std::size_t> taken, std::size_t bands);

}  // namespace gpuc

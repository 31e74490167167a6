#pragma once

#include "base/input.hpp"
#include "formats/raster/raster.hpp"
#include "formats/text/table.hpp"

namespace gpuc {

struct RasterFile {
  RasterPointer raster;
  std::vector<std::string> warnings = {};   ///< What the user should be told was assumed, a line each.
  std::vector<std::string> omissions = {};  ///< What the file holds and the raster does not, to follow "would lose".
  std::optional<text::TableFacts> table = {};
  std::vector<std::filesystem::path> sources = {};  ///< The files that a VRT draws on.
};

struct RasterOptions {
  std::optional<std::size_t> band = {};  ///< From 1.
  text::TableOptions table = {};
  bool operator==(const RasterOptions&) const = default;
};

/// Any array, raster or picture, by its content, with values as they are stored. GDAL reads a file that is
/// georeferenced, has no-data or a mask, or has sidecars. Only those, TIFF, and .npy in row-major order are left on the
/// disk.
RasterFile open_raster(Input input, const RasterOptions& options = {});

/// Whether open_raster() would read it as a picture or through GDAL, rather than as read_array() does.
bool is_picture_or_raster(Input& input);

/// For a reader that has taken one band of so many.
void note_unread_bands(RasterFile& file, std::size_t bands);

}  // namespace gpuc

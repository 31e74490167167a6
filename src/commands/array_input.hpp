#pragma once

#include "commands/job.hpp"
#include "formats/raster/raster.hpp"

namespace gpuc {

/// The array, picture or buffer that the user named. They are told of anything that was assumed about it.
RasterPointer open_array(const std::string& path, Job& job, std::optional<std::size_t> band = {});

}  // namespace gpuc

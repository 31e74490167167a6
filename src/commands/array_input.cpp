#include "commands/array_input.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "calc/resident.hpp"
#include "formats/raster/views.hpp"

namespace gpuc {

RasterPointer open_array(const std::string& path, Job& job, std::optional<std::size_t> band) {
  const ProfiledStage stage(job.profiler(), "read");
  RasterFile file;
  if (const std::optional<calc::ResidentRaster> buffer = job.buffer_at(path)) {
    file.raster = std::make_shared<calc::ResidentRaster>(*buffer);
    if (band) file.raster = blaming(path, [&] { return band_of(file.raster, *band); });
  } else {
    file = open_raster(job.call.open(path), band);
  }
  for (const std::string& doubt : file.doubts) job.log.notice(doubt);
  job.log.detail(
      fmt::format("{}: {} {}", path, format_shape(file.raster->info().shape), name_of(file.raster->info().dtype)));
  return file.raster;
}

}  // namespace gpuc

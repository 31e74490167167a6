#include "commands/array_input.hpp"

#include <fmt/format.h>

namespace gpuc {

RasterPointer open_array(const std::string& path, Job& job, std::optional<std::size_t> band) {
  const ProfiledStage stage(job.profiler(), "read");
  Input input = job.call.open(path);
  input.stop_on(job.call.stop);
  const RasterFile file = open_raster(std::move(input), band);
  for (const std::string& doubt : file.doubts) job.log.notice(doubt);
  job.log.detail(
      fmt::format("{}: {} {}", path, format_shape(file.raster->info().shape), name_of(file.raster->info().dtype)));
  return file.raster;
}

}  // namespace gpuc

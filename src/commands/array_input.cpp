#include "commands/array_input.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "calc/resident.hpp"
#include "formats/gdal/alignment.hpp"
#include "formats/raster/gaps.hpp"
#include "formats/raster/views.hpp"

namespace gpuc {
namespace {

void align(ArrayInput& input, const ArrayInput& first, std::optional<Alignment> alignment) {
  const std::string difference = gdal::grid_difference(input.raster->info(), first.raster->info());
  if (difference.empty()) return;
  if (!alignment) {
    fail(
        "it is not on the grid of {}, as {}; add --align nearest or --align bilinear to resample it, or --align "
        "ignore to match cells by row and column",
        first.path, difference);
  }
  const auto resampling = alignment == Alignment::Nearest ? gdal::Resampling::Nearest : gdal::Resampling::Bilinear;
  input.raster = gdal::aligned_to(first.raster->info(), input.raster, input.nodata, resampling, input.path);
  input.nodata.reset();
  input.omissions.emplace_back("its own grid");
}

void settle_scale(ArrayInput& input, std::optional<ScaleUse> use) {
  RasterInfo info = input.raster->info();
  if (info.scalings.empty()) return;
  if (!use) {
    fail(
        "it declares a scale of {} and an offset of {}; add --scale apply for the values that those give, or --scale "
        "stored for those in the file",
        info.scalings[0].scale, info.scalings[0].offset);
  }
  if (use == ScaleUse::Stored) {
    input.omissions.emplace_back("its scale and offset");
    return;
  }
  info.nodata = input.nodata;
  input.raster = as_measured_values(described_as(input.raster, info));
  input.nodata = input.raster->info().nodata;
}

}  // namespace

ArrayInput open_array(const std::string& path, Job& job, const RasterOptions& options) {
  const ProfiledStage stage(job.profiler(), "read");
  RasterFile file;
  if (const std::optional<calc::ResidentRaster> buffer = job.buffer_at(path)) {
    file.raster = std::make_shared<calc::ResidentRaster>(*buffer);
    if (options.band) file.raster = blaming(path, [&] { return band_of(file.raster, *options.band); });
  } else {
    file = open_raster(job.call.open(path), options);
  }
  for (const std::string& warning : file.warnings) job.log.notice(warning);
  const RasterInfo& info = file.raster->info();
  job.log.detail(fmt::format("{}: {} {}", path, format_shape(info.shape), name_of(info.dtype)));
  return {file, path, info.nodata};
}

void reconcile(std::span<ArrayInput> inputs, const InputOptions& options, const ArrayInput* first) {
  for (ArrayInput& input : inputs) {
    blaming(input.path, [&] {
      const bool is_placed = input.raster->info().geo.is_placed();
      if (is_placed && first && options.alignment != Alignment::Ignore) align(input, *first, options.alignment);
      if (is_placed && !first) first = &input;
      settle_scale(input, options.scale);
    });
  }
}

}  // namespace gpuc

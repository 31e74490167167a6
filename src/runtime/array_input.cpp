#include "runtime/array_input.hpp"

#include <fmt/format.h>

#include "array/annotated.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/gdal/alignment.hpp"
#include "io/selection.hpp"

namespace gpuc {
namespace {

void align(ArrayInput& input, const ArrayInput& first, std::optional<Alignment> alignment) {
  const std::string difference = gdal::grid_difference(input.array.info(), first.array.info());
  if (difference.empty()) return;
  if (!alignment) {
    fail(
        "it is not on the grid of {}, as {}; add --align nearest or --align bilinear to resample it, or --align "
        "ignore to match cells by row and column",
        first.path, difference);
  }
  const auto resampling = alignment == Alignment::Nearest ? gdal::Resampling::Nearest : gdal::Resampling::Bilinear;
  input.array = gdal::aligned_to(first.array.info(), input, input.nodata, resampling, input.path);
  input.nodata.reset();
  input.omissions.emplace_back("its own grid");
}

void resolve_scale(ArrayInput& input, std::optional<ScaleUse> use) {
  ArrayInfo info = input.array.info();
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
  input.array = as_measured_values(AnnotatedArray(input.array.values(), info));
  input.nodata = input.array.info().nodata;
}

ArrayInput announced(const ArrayFile& file, const std::string& path, Log& log) {
  for (const std::string& warning : file.warnings) log.notice(warning);
  const ArrayInfo& info = file.array.info();
  log.detail(fmt::format("{}: {} {}", path, format_shape(info.shape), name_of(info.dtype)));
  return {file, path, info.nodata};
}

}  // namespace

std::string parse_missing(const std::string& text) {
  if (!parse_number(text)) fail_usage("expected a number, such as nan or 0, not '{}'", text);
  return text;
}

ArrayInput open_array(const std::string& path, Job& job, ArrayFileOptions options) {
  const ProfiledStage stage(job.profiler(), "read");
  const SelectedPath selected = options.part ? SelectedPath{path, options.part} : split_input(path, job.call);
  options.part = selected.part;
  const std::optional<AnnotatedArray> buffer = job.buffer_at(selected.file);
  if (!buffer) return open_array(job.call.open(selected.file), path, job, options);
  ArrayFile file{.array = *buffer};
  if (options.part) file.array = with_context(path, [&] { return bands_of(*buffer, parse_bands(options.part)); });
  return announced(file, path, job.log);
}

ArrayInput open_array(Input input, const std::string& path, Job& job, const ArrayFileOptions& options) {
  return announced(open_array_file(std::move(input), options), path, job.log);
}

void reconcile(std::span<ArrayInput> inputs, const InputOptions& options, const ArrayInput* first) {
  for (ArrayInput& input : inputs) {
    with_context(input.path, [&] {
      const bool is_placed = input.array.info().geo.is_placed();
      if (is_placed && first && options.alignment != Alignment::Ignore) align(input, *first, options.alignment);
      if (is_placed && !first) first = &input;
      resolve_scale(input, options.scale);
    });
  }
}

}  // namespace gpuc

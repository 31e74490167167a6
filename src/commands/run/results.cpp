#include "commands/run/results.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "formats/convert.hpp"

namespace gpuc::kernel {

double compare(const KernelFile& file, const Raster& values, const Raster& expected, std::optional<double> tolerance) {
  const DType dtype = values.info().dtype;
  const std::size_t count = element_count(values.info().shape);
  if (element_count(expected.info().shape) != count)
    fail("{}: it is {}, but '{}' is {}", *file.expected, format_shape(expected.info().shape), file.name,
         format_shape(values.info().shape));
  const double allowed = tolerance.value_or(!is_float(dtype)      ? 0
                                            : dtype == DType::F16 ? 1e-3
                                            : dtype == DType::F32 ? 1e-5
                                                                  : 1e-12);
  const Array got_array = convert(load(values), DType::F64);
  const Array wanted_array = convert(load(expected), DType::F64);
  const std::span got = got_array.values<double>();
  const std::span wanted = wanted_array.values<double>();
  std::size_t wrong = 0;
  std::size_t first_wrong = 0;
  double worst = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    const double error = std::abs(got[i] - wanted[i]) / std::max(std::abs(wanted[i]), 1.0);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    if (!(error <= allowed) && wrong++ == 0) first_wrong = i;
  }
  if (wrong == 0) return worst;
  fail("{}: {} of {} values of '{}' differ by more than {}; the first is {}[{}], which is {:.9g} and should be {:.9g}",
       *file.expected, wrong, count, file.name, allowed, file.name, first_wrong, got[first_wrong], wanted[first_wrong]);
}

void write_result(const KernelFile& file, const Raster& values, ArrayOutput& output, const RasterInfo& first_input) {
  RasterInfo info = values.info();
  if (info.shape.size() >= 2 && first_input.shape.size() >= 2 && info.shape[0] == first_input.shape[0] &&
      info.shape[1] == first_input.shape[1])
    info.geo = first_input.geo;
  info.dtype = file.dtype.value_or(info.dtype);
  const bool deep = first_input.dtype == DType::U16 && !file.dtype;
  if (info.dtype == values.info().dtype && info.geo.empty()) return output.write(values, deep);
  output.begin(info, deep);
  const Array array = blaming(*file.output, [&] { return convert(load(values), info.dtype); });
  output.append(array.bytes());
}

}  // namespace gpuc::kernel

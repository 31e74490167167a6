#include "run/results.hpp"

#include <cmath>

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::kernel {
namespace {

// Whether the input's file would read the same after going through `dtype`.
bool survives(const ArrayInput& input, DType dtype) {
  const Array stored = input.array.values().to_host();
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  try {
    Array narrowed = convert(stored.bytes(), stored.dtype(), stored.shape(), dtype);
    if (input.table && stored.dtype() == DType::F64 && dtype == DType::F32) {
      const auto as_written = [](float value) { return parse_number(fmt::format("{}", value)).value_or(NAN); };
      return std::ranges::equal(narrowed.values<float>(), stored.values<double>(), same, as_written);
    }
    const Array back = convert(std::move(narrowed), stored.dtype());
    return stored.dtype() == DType::F64 ? std::ranges::equal(back.values<double>(), stored.values<double>(), same)
                                        : std::ranges::equal(back.bytes(), stored.bytes());
  } catch (const Error&) {
    return false;
  }
}

bool has_same_cells(const Shape& a, const Shape& b) {
  return a == b || (a.size() >= 2 && b.size() >= 2 && a.size() <= 3 && b.size() <= 3 && a[0] == b[0] && a[1] == b[1]);
}

// With other bands than the result's, a cell is a gap if any of its bands is.
void pass_gaps(const AnnotatedArray& input, const ArrayInfo& result, std::size_t first, MutableBytes valid) {
  const bool is_alike = input.info().shape == result.shape;
  const std::size_t from = is_alike ? 1 : input.info().bands();
  const std::size_t to = is_alike ? 1 : result.bands();
  const std::size_t first_cell = first / to;
  Array elements(input.info().dtype, {(ceil_div(first + valid.size(), to) - first_cell) * from});
  input.values().read(first_cell * from, elements.bytes());
  const Bytes own = find_gaps(input.info(), first_cell * from, elements.bytes());
  for (std::size_t i = 0; i < valid.size(); ++i) {
    if (std::ranges::count(ByteView(own).subspan(((first + i) / to - first_cell) * from, from), 0) > 0) valid[i] = 0;
  }
}

}  // namespace

double compare(const KernelFile& file, const AnnotatedArray& values, const AnnotatedArray& expected,
               std::optional<double> tolerance) {
  const DType dtype = values.info().dtype;
  const std::size_t count = element_count(values.info().shape);
  if (element_count(expected.info().shape) != count)
    fail("{}: it is {}, but '{}' is {}", *file.expected, format_shape(expected.info().shape), file.name,
         format_shape(values.info().shape));
  const double allowed = tolerance.value_or(!is_float(dtype)      ? 0
                                            : dtype == DType::F16 ? 1e-3
                                            : dtype == DType::F32 ? 1e-5
                                                                  : 1e-12);
  const Array got_array = convert(values.values().to_host(), DType::F64);
  const Array wanted_array = convert(expected.values().to_host(), DType::F64);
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

DType prepare_output(const Bindings::Bound& bound, ArrayOutput& output, const OpenArrays& arrays,
                     const RunOptions& options) {
  const KernelFile& file = bound.file;
  if (!arrays.inputs.empty() && arrays.inputs[0].array.info().dtype == DType::U16 && !file.dtype) output.make_deep();
  output.protect(arrays.inputs, options.force);
  const DType declared = bound.slot.dtype();
  if (!output.replaced() || output.replaced()->path != file.input || options.force)
    return file.dtype.value_or(declared);

  ArrayInput input = *output.replaced();
  const DType stored = input.array.info().dtype;
  if (!loses_precision(stored, declared)) return file.dtype.value_or(declared);
  if (!survives(input, declared)) {
    with_context(input.path,
                 [&] { refuse_losses({fmt::format("precision, as the kernel takes it as {}", name_of(declared))}); });
  }
  if (!input.table) return file.dtype.value_or(stored);
  // Text has no type, and the kernel's gives the shortest digits.
  input.array = AnnotatedArray::deferred({declared, input.array.info().shape}, {});
  output.protect({&input, 1}, options.force);
  return file.dtype.value_or(declared);
}

void write_result(const AnnotatedArray& values, DType dtype, ArrayOutput& output, const OpenArrays& arrays,
                  const RunOptions& options) {
  ArrayInfo info = values.info();
  std::vector<AnnotatedArray> with_gaps;
  std::optional<double> marker;
  for (const ArrayInput& input : arrays.inputs) {
    const ArrayInfo& own = input.array.info();
    if (!has_same_cells(own.shape, info.shape)) continue;
    info.geo.complete_from(own.geo);
    // A kernel can see markers, but not a mask.
    if (own.mask && options.own_nodata)
      with_gaps.push_back(AnnotatedArray(input.array.values(), {own.dtype, own.shape, {}, {}, own.mask}));
    if (own.may_have_gaps() && !options.own_nodata) with_gaps.push_back(input.array);
    if (!marker) marker = own.nodata;
  }
  if (options.own_nodata && marker && has_marker_value(info.dtype, *marker)) info.nodata = marker;
  if (info.geo.empty() && with_gaps.empty() && !info.nodata) return output.write(values, dtype);
  if (!with_gaps.empty()) {
    info.mask = Array::deferred(DType::U8, info.shape, [&](std::size_t first, MutableBytes valid) {
      std::ranges::fill(valid, 1);
      for (const AnnotatedArray& input : with_gaps) pass_gaps(input, values.info(), first, valid);
    });
  }
  output.write(AnnotatedArray(values.values(), info), dtype, marker);
}

}  // namespace gpuc::kernel

#include "run/results.hpp"

#include <cmath>

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "run/texels.hpp"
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

double default_tolerance(DType dtype) {
  if (!is_float(dtype)) return 0;
  if (dtype == DType::F16) return 1e-3;
  return dtype == DType::F32 ? 1e-5 : 1e-12;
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

double compare(const std::string& name, const AnnotatedArray& values, const AnnotatedArray& expected,
               std::optional<double> tolerance) {
  const DType dtype = values.info().dtype;
  const std::size_t count = element_count(values.info().shape);
  if (element_count(expected.info().shape) != count)
    fail("it is {}, but '{}' is {}", format_shape(expected.info().shape), name, format_shape(values.info().shape));
  const double allowed = tolerance.value_or(default_tolerance(dtype));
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
  fail(
      "{0} of {1} values of '{2}' differ by more than {3}; the first is {2}[{4}], which is {5:.9g} and should be "
      "{6:.9g}",
      wrong, count, name, allowed, first_wrong, got[first_wrong], wanted[first_wrong]);
}

Json check_expected(const Chain& chain, const RunOptions& options, const OpenArrays& arrays) {
  Json errors = Json::object();
  for (const KernelFile& file : options.files) {
    if (!file.expected) continue;
    const AnnotatedArray& expected = arrays.at(*file.expected);
    // An image of floats is compared with a picture in the picture's levels, and with all else as floats.
    DType dtype = chain.bindings().stored_type(file.name);
    if (const TexelFormat* format = chain.bindings().format_of(file.name);
        format && format->shader_type() == DType::F32) {
      const DType wanted = expected.info().dtype;
      const DType float_type = is_float(dtype) ? dtype : DType::F32;
      if (wanted != dtype) dtype = is_picture_type(wanted) ? wanted : float_type;
    }
    const AnnotatedArray values = chain.fetch(file.name, dtype);
    errors[file.name]["max_error"] =
        with_context(*file.expected, [&] { return compare(file.name, values, expected, options.tolerance); });
  }
  return errors;
}

Outputs::Outputs(const RunOptions& options, const OpenArrays& arrays, Job& job) : options_(options), arrays_(arrays) {
  for (const KernelFile& file : options.files) {
    if (file.output) targets_.emplace_back(file, options.format, job);
  }
}

void Outputs::prepare(const Bindings& bindings) {
  for (Target& target : targets_) {
    target.output.protect(arrays_.inputs, options_.force);
    const TexelFormat* format = bindings.format_of(target.file.name);
    target.dtype =
        format ? prepare_image(target, *format) : prepare_buffer(target, bindings.stored_type(target.file.name));
  }
}

void Outputs::write(const Chain& chain) {
  for (Target& target : targets_) write(target, chain.fetch(target.file.name, target.dtype));
}

void Outputs::commit() {
  for (Target& target : targets_) target.output.commit();
}

DType Outputs::prepare_image(Target& target, const TexelFormat& format) const {
  const KernelFile& file = target.file;
  const std::optional<DType> own = file.input ? std::optional(arrays_.at(*file.input).info().dtype) : std::nullopt;
  if (const ArrayInput* replaced = target.output.replaced();
      replaced && replaced->path == file.input && !options_.force && loses_precision(*own, format.dtype)) {
    with_context(replaced->path, [&] { refuse_losses({fmt::format("precision, as the image is {}", format.name())}); });
  }
  if (file.dtype || format.shader_type() != DType::F32) return file.dtype.value_or(format.dtype);

  const auto* picture = std::get_if<ImageFormat>(&target.output.format());
  if (!picture || *picture == ImageFormat::Tiff) return own && is_picture_type(*own) ? *own : format.dtype;
  if (*picture == ImageFormat::Hdr || *picture == ImageFormat::Pfm) return DType::F32;
  const bool has_deep_input = !arrays_.inputs.empty() && arrays_.inputs[0].array.info().dtype == DType::U16;
  return format.dtype == DType::U16 || (has_deep_input && size_of(format.dtype) > 1) ? DType::U16 : DType::U8;
}

DType Outputs::prepare_buffer(Target& target, DType declared) const {
  const KernelFile& file = target.file;
  ArrayOutput& output = target.output;
  if (!arrays_.inputs.empty() && arrays_.inputs[0].array.info().dtype == DType::U16 && !file.dtype) output.make_deep();
  if (!output.replaced() || output.replaced()->path != file.input || options_.force)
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
  output.protect({&input, 1}, options_.force);
  return file.dtype.value_or(declared);
}

void Outputs::write(Target& target, const AnnotatedArray& values) const {
  ArrayInfo info = values.info();
  std::vector<AnnotatedArray> with_gaps;
  std::optional<double> marker;
  for (const ArrayInput& input : arrays_.inputs) {
    const ArrayInfo& own = input.array.info();
    if (!has_same_cells(own.shape, info.shape)) continue;
    info.geo.complete_from(own.geo);
    // A kernel can see markers, but not a mask.
    if (own.mask && options_.own_nodata)
      with_gaps.push_back(AnnotatedArray(input.array.values(), {own.dtype, own.shape, {}, {}, own.mask}));
    if (own.may_have_gaps() && !options_.own_nodata) with_gaps.push_back(input.array);
    if (!marker) marker = own.nodata;
  }
  if (options_.own_nodata && marker && has_marker_value(info.dtype, *marker)) info.nodata = marker;
  if (info.geo.empty() && with_gaps.empty() && !info.nodata) return target.output.write(values, target.dtype);
  if (!with_gaps.empty()) {
    info.mask = Array::deferred(DType::U8, info.shape, [&](std::size_t first, MutableBytes valid) {
      std::ranges::fill(valid, 1);
      for (const AnnotatedArray& input : with_gaps) pass_gaps(input, values.info(), first, valid);
    });
  }
  target.output.write(AnnotatedArray(values.values(), info), target.dtype, marker);
}

}  // namespace gpuc::kernel

#include "commands/matmul/problem.hpp"

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "array/transpose.hpp"
#include "array/views.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "io/array_reader.hpp"
#include "io/container.hpp"
#include "io/selection.hpp"
#include "matmul/random.hpp"

namespace gpuc {
namespace {

// `common`, unless --dtype or a kernel that was named calls for another.
DType choose_type(DType common, const MatmulOptions& options, Job& job) {
  const DType type = matmul::operand_type(options.dtype.value_or(common));
  if (!options.kernel || options.kernel->takes(type)) return type;
  const DType narrowed = options.dtype ? type : options.kernel->type_for(type);
  if (narrowed == type)
    fail_usage("kernel {}: {}; see --dtype", options.kernel->name, options.kernel->why_not_taken(type));
  job.log.notice(fmt::format("kernel {} takes no {}, so the operands are rounded to {}", options.kernel->name,
                             name_of(type), name_of(narrowed)));
  return narrowed;
}

MatmulProblem generate(const MatmulOptions& options, std::size_t n, Job& job) {
  const ProfiledStage stage(job.profiler(), "generate");
  const std::size_t m = options.m.value_or(n);
  const std::size_t k = options.k.value_or(n);
  const DType type = choose_type(DType::F32, options, job);
  const auto bytes = [](std::size_t rows, std::size_t columns, DType of) {
    return checked_product(rows, columns, 4 * size_of(of)) / 4;  // with room to add three
  };
  require_host_memory(bytes(m, k, type) + bytes(k, n, type) + bytes(m, n, matmul::sum_type(type)),
                      "the three matrices");
  const auto operand = [&](std::size_t rows, std::size_t columns, bool transposed, std::uint64_t stream) {
    const Shape stored = transposed ? Shape{columns, rows} : Shape{rows, columns};
    const auto make = options.bench ? matmul::benchmark_operand : matmul::random_operand;
    Array array = make(type, stored, options.seed.value_or(0), stream);
    return transposed ? transpose(std::move(array)) : std::move(array);
  };
  return {operand(m, k, options.transpose_a, 0), operand(k, n, options.transpose_b, 1)};
}

struct Operand : ParsedArray {
  std::string name;
  std::vector<std::string> omissions = {};
};

// Gaps become NaN, which spreads through a product as they would.
Operand raster_operand(ArrayInput input, const MatmulOptions& options) {
  reconcile({&input, 1}, options.reading);
  ArrayInfo info = input.array.info();
  info.scalings.clear();
  if (info.may_have_gaps()) input.array = as_measured_values(AnnotatedArray(input.array.values(), info));
  if (info.geo.is_placed()) input.omissions.emplace_back("its georeferencing");
  return {{input.array.values().to_host(), input.warnings}, input.path, input.omissions};
}

// `input` may hold what is left of the operand before.
Operand open_operand(const std::string& path, std::optional<Input>& input, const MatmulOptions& options, Job& job) {
  if (split_input(path, job.call).part)
    return raster_operand(open_array(path, job, {.table = options.reading.table}), options);
  if (const std::optional<AnnotatedArray> buffer = job.buffer_at(path)) {
    const ArrayInfo& info = buffer->info();
    if (!info.may_have_gaps()) return {{buffer->values()}, path};
    return raster_operand({{*buffer}, path, info.nodata}, options);
  }
  if (!input) input.emplace(job.call.open(path));
  if (container_format_of(*input) || is_picture_or_raster(*input)) {
    const ArrayFile file = open_array_file(*std::exchange(input, std::nullopt));
    return raster_operand({file, path, file.array.info().nodata}, options);
  }
  text::TableOptions table = options.reading.table;
  if (options.dtype && !is_float(*options.dtype)) table.type = DType::I64;
  ParsedArray file = read_array(*input, table);
  // A product of integers could overflow where one of floats would not.
  if (file.table && table.type == DType::F64) file.array = convert(std::move(file.array), DType::F64);
  return {std::move(file), input->name()};
}

ArrayInput description_of(const Operand& operand, const std::string& path) {
  return {{AnnotatedArray::deferred({operand.array.dtype(), operand.array.shape()}, {}),
           {},
           operand.omissions,
           operand.table},
          path};
}

Operand read_operand(std::size_t index, std::optional<Input>& input, const MatmulOptions& options,
                     std::vector<ArrayInput>& descriptions, Job& job) {
  Operand operand = open_operand(options.inputs[index], input, options, job);
  descriptions.push_back(description_of(operand, options.inputs[index]));
  for (const std::string& warning : operand.warnings) job.log.notice(warning);
  job.log.detail(
      fmt::format("{}: {} {}", operand.name, format_shape(operand.array.shape()), name_of(operand.array.dtype())));
  if (index == 0 ? options.transpose_a : options.transpose_b) {
    operand.array = transpose(operand.array.to_host());
  }
  return operand;
}

// Text cannot tell a vector from a matrix of one row or column. It is a vector where only that fits.
void recognise_vectors(ParsedArray& a, ParsedArray& b) {
  const Shape left = a.array.shape();
  const Shape right = b.array.shape();
  if (left.empty() || right.empty()) return;
  const std::size_t b_rows = right[right.size() > 1 ? right.size() - 2 : 0];
  if (left.back() == b_rows) return;
  if (a.table && left == Shape{b_rows, 1}) a.array.reshape({b_rows});
  if (b.table && right == Shape{1, left.back()}) b.array.reshape({left.back()});
}

MatmulProblem read(const MatmulOptions& options, Job& job) {
  const ProfiledStage stage(job.profiler(), "read");
  std::optional<Input> input;
  std::vector<ArrayInput> descriptions;
  Operand a = read_operand(0, input, options, descriptions, job);
  if (options.inputs[0] != "-" || options.inputs[1] != "-") input.reset();
  if (input && input->at_end())
    fail("{}: it holds one array; two can share it only as .npy files, one after the other", input->name());
  Operand b = read_operand(1, input, options, descriptions, job);
  recognise_vectors(a, b);

  const DType common = promote(a.array.dtype(), b.array.dtype());
  const DType type = choose_type(common, options, job);
  const auto converted = [&](Operand& operand) {
    Array& array = operand.array;
    if (array.dtype() == type) return std::move(array);
    array = array.to_host();
    if (const double share = share_too_small(array, type); share > 0.01) {
      job.log.notice(fmt::format("{}: {:.0f}% of the values are too small for {}, and lose precision or become 0",
                                 operand.name, 100 * share, name_of(type)));
    }
    return with_context(operand.name, [&] { return convert(std::move(array), type); });
  };
  MatmulProblem problem{converted(a), converted(b)};
  problem.inputs = std::move(descriptions);
  problem.rounded = is_float(type) && type != common && type != DType::F64;
  problem.logical = common == DType::Bool && !options.dtype;
  return problem;
}

}  // namespace

MatmulProblem open_problem(const MatmulOptions& options, Job& job) {
  return options.n ? generate(options, *options.n, job) : read(options, job);
}

}  // namespace gpuc

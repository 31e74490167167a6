#include "calc/formula.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/timing.hpp"
#include "calc/glsl.hpp"
#include "calc/resident.hpp"
#include "gpu/bench.hpp"

namespace gpuc::calc {
namespace {

constexpr std::size_t chunk_unit = 256;  // So that a chunk of a resident input can be bound where it lies.
constexpr std::size_t largest_chunk = 512 * kibibyte;

Kernel compile(const Context& gpu, const Formula& formula, std::vector<Define> defines) {
  constexpr std::size_t own_buffers = 3;
  if (const std::size_t most = gpu.info().max_buffers - own_buffers; formula.operands.size() > most)
    fail("the expression has {} inputs, and on this device the limit is {}", formula.operands.size(), most);
  if (formula.type == DType::F64) defines.push_back({"DOUBLE"});
  if (wide_type(gpu) == DType::F64) defines.push_back({"WIDE_DOUBLE"});
  if (gpu.info().type == DeviceType::Software) defines.push_back({"EXACT_DIVISION"});
  return gpu.compile(ShaderSource{"calc", glsl_of(formula)}, {.defines = std::move(defines)});
}

}  // namespace

DType wide_type(const Context& gpu) { return gpu.info().fp64 ? DType::F64 : DType::F32; }

Bytes packed(std::span<const double> numbers, DType type) {
  if (type == DType::F64) return to_bytes(bytes_of(numbers));
  std::vector<float> narrowed(numbers.size());
  std::ranges::transform(numbers, narrowed.begin(), [](double number) { return static_cast<float>(number); });
  return to_bytes(bytes_of(std::span(narrowed)));
}

Evaluator::Evaluator(Context gpu, const Formula& formula, Ending ending, Watcher watcher)
    : gpu_(std::move(gpu)),
      formula_(formula),
      ending_(std::move(ending)),
      watcher_(std::move(watcher)),
      kernel_(compile(gpu_, formula, ending_.defines)),
      constants_(gpu_.upload(packed(constants_of(formula), formula.type))),
      settings_(gpu_.upload(ending_.settings)) {}

void Evaluator::run(std::size_t first, std::size_t count, const Take& take) const {
  for_each_chunk(first, count, [&](std::size_t start, std::size_t cells) {
    const Tensor results = gpu_.tensor<std::uint8_t>({ending_.result_bytes(round_up(cells, 4))});
    const Staging staging = gpu_.staging(ending_.result_bytes(cells));
    Batch batch = gpu_.batch();
    add_dispatch(batch, add_uploads(batch, start, cells), results, cells);
    batch.download(results.slice(0, staging.bytes().size()), staging).submit().wait();
    return [&take, staging, cells] { take(staging.bytes(), cells); };
  });
}

void Evaluator::run_into(const Tensor& results) const {
  for_each_chunk(0, element_count(formula_.shape), [&](std::size_t start, std::size_t cells) {
    Batch batch = gpu_.batch();
    add_dispatch(batch, add_uploads(batch, start, cells), results.slice(start, round_up(cells, 4)), cells);
    batch.submit().wait();
    return [] {};
  });
}

Evaluator::Speed Evaluator::measure() const {
  const bool is_software = gpu_.info().type == DeviceType::Software;
  const std::size_t cells = std::min(element_count(formula_.shape),
                                     affordable_cells(gpu_.info().type == DeviceType::Discrete ? 1 << 26 : 1 << 22));
  const Tensor results = gpu_.tensor<std::uint8_t>({ending_.result_bytes(round_up(cells, 4))});
  Batch uploads = gpu_.batch();
  Batch batch = gpu_.batch();
  add_dispatch(batch, add_uploads(uploads, 0, cells), results, cells);
  uploads.submit();
  Speed speed{cells, results.size(), median_device_ms(batch, !is_software)};
  for (const Operand& operand : formula_.operands) speed.bytes += cells * size_of(operand.raster->info().dtype);
  return speed;
}

std::size_t Evaluator::cell_bytes() const {
  std::size_t bytes = sizeof(double);
  for (const Operand& operand : formula_.operands) bytes += size_of(operand.raster->info().dtype);
  return bytes;
}

std::size_t Evaluator::affordable_cells(std::size_t most) const {
  const std::size_t fixed = constants_.size() + settings_.size() + ending_.result_bytes(4);
  const std::size_t room = gpu_.memory_budget() - std::min(gpu_.memory_budget(), fixed);
  const std::size_t cells =
      round_down(std::min({most, room / cell_bytes(), gpu_.info().limits.buffer_range / sizeof(double)}), chunk_unit);
  if (cells == 0) fail("even {} cells of this need more device memory; raise --max-memory", chunk_unit);
  return cells;
}

std::vector<Tensor> Evaluator::add_uploads(Batch& batch, std::size_t first, std::size_t count) const {
  const ProfiledStage stage(watcher_.profiler, "read");
  std::vector<Tensor> inputs;
  for (const Operand& operand : formula_.operands) {
    const Tensor* resident = tensor_in(*operand.raster);
    const DType dtype = operand.raster->info().dtype;
    // The kernel reads four cells at a time.
    const bool in_place = resident && count % 4 == 0;
    const Tensor part =
        inputs.emplace_back(in_place ? resident->slice(first, count) : gpu_.tensor(dtype, {round_up(count, 4)}))
            .slice(0, count);
    if (resident) {
      if (!in_place) batch.copy(resident->slice(first, count), part);
      continue;
    }
    const Staging staging = gpu_.staging(part.size_bytes());
    operand.raster->read(first, staging.bytes());
    batch.upload(staging, part);
  }
  return inputs;
}

void Evaluator::add_dispatch(Batch& batch, std::vector<Tensor> inputs, const Tensor& results, std::size_t count) const {
  if (ending_.starts_from_zeros) batch.fill(results, 0);
  inputs.insert(inputs.begin(), {constants_, settings_, results});
  batch.dispatch(kernel_, inputs,
                 {.groups = ceil_div(count, ending_.group_cells), .push = narrow<std::uint32_t>(count)});
}

// Each thread reads a chunk straight into staging memory, so reading, the bus and the device overlap.
void Evaluator::for_each_chunk(std::size_t first, std::size_t count,
                               const std::function<std::function<void()>(std::size_t, std::size_t)>& work) const {
  constexpr std::size_t most_host_bytes = 512 * mebibyte;
  const std::size_t chunk = affordable_cells(largest_chunk);
  const std::size_t chunk_bytes = chunk * cell_bytes() + ending_.result_bytes(4);
  const std::size_t threads = std::clamp<std::size_t>(std::min(gpu_.memory_budget(), most_host_bytes) / chunk_bytes, 1,
                                                      std::min<std::size_t>(available_threads() + 1, 16));
  parallel_in_order(ceil_div(count, chunk), threads, [&](std::size_t index) {
    throw_if_cancelled(watcher_.stop);
    const std::size_t cells = std::min(chunk, count - index * chunk);
    std::function<void()> finish = work(first + index * chunk, cells);
    if (watcher_.on_work) watcher_.on_work(cells);
    return finish;
  });
}

}  // namespace gpuc::calc

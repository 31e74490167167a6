#include "calc/evaluator.hpp"

#include <algorithm>

#include "array/annotated.hpp"
#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/timing.hpp"
#include "calc/glsl.hpp"
#include "gpu/bench.hpp"

namespace gpuc::calc {
namespace {

constexpr std::size_t chunk_unit = 256;  // So that a chunk of a resident input can be bound where it lies.
constexpr std::size_t largest_chunk = 512 * kibibyte;

Kernel compile(const Context& gpu, const Formula& formula, std::vector<Define> defines) {
  constexpr std::size_t own_buffers = 3;
  if (const std::size_t most = gpu.info().max_buffers - own_buffers; inputs_of(formula).size() > most)
    fail("the expression has {} inputs and masks, and on this device the limit is {}", inputs_of(formula).size(), most);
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

Evaluator::Evaluator(Context gpu, const Formula& formula, Epilogue epilogue, Watcher watcher)
    : gpu_(std::move(gpu)),
      formula_(formula),
      inputs_(inputs_of(formula)),
      epilogue_(std::move(epilogue)),
      watcher_(std::move(watcher)),
      kernel_(compile(gpu_, formula, epilogue_.defines)),
      constants_(gpu_.upload(constants_of(formula))),
      settings_(gpu_.upload(epilogue_.settings)) {}

void Evaluator::run(std::size_t first, std::size_t count, const Work& work) const {
  for_each_chunk(first, count, [&](std::size_t start, std::size_t cells) {
    const Tensor results = gpu_.tensor<std::uint8_t>({epilogue_.result_bytes(round_up(cells, 4))});
    const Staging staging = gpu_.staging(epilogue_.result_bytes(cells));
    Batch batch = gpu_.batch();
    add_dispatch(batch, add_uploads(batch, start, cells), results, cells);
    batch.download(results.slice(0, staging.bytes().size()), staging).submit().wait();
    return [staging, finish = work(staging.bytes(), cells)] { finish(); };
  });
}

void Evaluator::run(const std::function<void(ByteView)>& take) const {
  run(0, element_count(formula_.shape),
      [&](ByteView result, std::size_t /*cells*/) { return [&take, result] { take(result); }; });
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
  const Tensor results = gpu_.tensor<std::uint8_t>({epilogue_.result_bytes(round_up(cells, 4))});
  Batch uploads = gpu_.batch();
  Batch batch = gpu_.batch();
  add_dispatch(batch, add_uploads(uploads, 0, cells), results, cells);
  uploads.submit();
  Speed speed{cells, results.size(), median_device_ms(batch, !is_software)};
  for (const Array& input : inputs_) speed.bytes += cells * size_of(input.dtype());
  return speed;
}

std::size_t Evaluator::cell_bytes() const {
  std::size_t bytes = sizeof(double) + sizeof(State);
  for (const Array& input : inputs_) bytes += size_of(input.dtype());
  return bytes;
}

std::size_t Evaluator::affordable_cells(std::size_t most) const {
  const std::size_t fixed = constants_.size() + settings_.size() + epilogue_.result_bytes(4);
  const std::size_t room = gpu_.memory_budget() - std::min(gpu_.memory_budget(), fixed);
  const std::size_t cells = round_down(
      std::min({most, room / cell_bytes(), gpu_.info().limits.buffer_range / (2 * sizeof(double))}), chunk_unit);
  if (cells == 0) fail("even {} cells of this need more device memory; raise --max-memory", chunk_unit);
  return cells;
}

std::vector<Tensor> Evaluator::add_uploads(Batch& batch, std::size_t first, std::size_t count) const {
  const ProfiledStage stage(watcher_.profiler, "read");
  std::vector<Tensor> inputs;
  for (const Array& input : inputs_) {
    const Tensor* resident = input.tensor_on(gpu_);
    const DType dtype = input.dtype();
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
    input.read(first, staging.bytes());
    batch.upload(staging, part);
  }
  return inputs;
}

void Evaluator::add_dispatch(Batch& batch, std::vector<Tensor> inputs, const Tensor& results, std::size_t count) const {
  if (epilogue_.starts_from_zeros) batch.fill(results, 0);
  inputs.insert(inputs.begin(), {constants_, settings_, results});
  batch.dispatch(kernel_, inputs,
                 {.groups = ceil_div(count, epilogue_.group_cells), .push = narrow<std::uint32_t>(count)});
}

// Each thread reads a chunk straight into staging memory, so reading, the bus and the device overlap.
void Evaluator::for_each_chunk(std::size_t first, std::size_t count,
                               const std::function<std::function<void()>(std::size_t, std::size_t)>& work) const {
  constexpr std::size_t most_host_bytes = 512 * mebibyte;
  const std::size_t chunk = affordable_cells(largest_chunk);
  const std::size_t chunk_bytes = chunk * cell_bytes() + epilogue_.result_bytes(4);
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

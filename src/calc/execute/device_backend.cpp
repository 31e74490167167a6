#include <mutex>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "calc/execute/device_kernels.hpp"
#include "calc/execute/glsl.hpp"
#include "matmul/runner.hpp"

namespace gpuc::calc {
namespace {

const Tensor& tensor_of(const Array& array) { return *array.tensor(); }

class DeviceMultiplication final : public Multiplication {
 public:
  DeviceMultiplication(const Context& gpu, DType dtype, const matmul::Dims& dims, const Watcher& watcher)
      : runner_(gpu, matmul::default_kernel(gpu, dtype, dims), dtype, dims, {}, {watcher.stop}),
        on_kernel_(watcher.on_kernel) {}

  matmul::Dims block() const override { return runner_.plan().block; }

  void run(const Array& a, const Array& b, const Array& c, const matmul::Dims& dims, bool keep) override {
    const auto start_of = [&](const Array& array, std::size_t cells) {
      return tensor_of(array).slice(0, dims.count * cells);
    };
    const double ms = runner_.run(
        {start_of(a, dims.m * dims.k), start_of(b, dims.k * dims.n), start_of(c, dims.m * dims.n), dims}, keep);
    if (on_kernel_) on_kernel_(ms);
  }

 private:
  matmul::Runner runner_;
  std::function<void(double)> on_kernel_;
};

// The pieces of one job mostly have the same kernels and constants, so its backends share them. Thread-safe.
class SharedResources {
 public:
  explicit SharedResources(Context gpu) : gpu_(std::move(gpu)), spare_bytes_(gpu_.memory_budget() / 64) {}

  Kernel kernel(const ShaderSource& source, const std::vector<Define>& defines) {
    std::string key = source.text;
    for (const Define& define : defines) key += define.name + '=' + define.value + '\n';
    std::unique_lock lock(mutex_);
    if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
    lock.unlock();
    Kernel compiled = gpu_.compile(source, {.defines = defines});
    lock.lock();
    return kernels_.try_emplace(std::move(key), std::move(compiled)).first->second;
  }

  // Nothing the first time that it sees these bytes, or once it has kept its share of the memory.
  std::optional<Tensor> constants(ByteView bytes) {
    constexpr std::size_t most_kept = 256;
    const std::size_t size = round_up(bytes.size(), 256);
    const std::scoped_lock lock(mutex_);
    const std::string key(text_of(bytes));
    const auto known = constants_.find(key);
    if (known != constants_.end()) {
      if (!known->second) known->second = gpu_.upload(bytes);
      return known->second;
    }
    if (size <= spare_bytes_ && constants_.size() < most_kept) {
      spare_bytes_ -= size;
      constants_[key];
    }
    return std::nullopt;
  }

 private:
  Context gpu_;
  std::mutex mutex_;
  std::map<std::string, Kernel> kernels_;
  std::map<std::string, std::optional<Tensor>> constants_;
  std::size_t spare_bytes_;
};

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(Context gpu, Watcher watcher, std::shared_ptr<SharedResources> shared)
      : gpu_(std::move(gpu)), watcher_(std::move(watcher)), shared_(std::move(shared)) {}

  // Any other device's memory is the host's, which other programs need too.
  Limits limits() const override {
    const DeviceInfo& device = gpu_.info();
    const bool is_discrete = device.type == DeviceType::Discrete;
    return {.memory = std::min(gpu_.memory_budget(), is_discrete ? SIZE_MAX : gibibyte),
            .block_bytes = std::min(device.limits.buffer_range, 2 * gibibyte),
            .domain_cells = std::size_t{1} << (is_discrete ? 29 : 25),
            .piece_bytes = 6 * mebibyte};
  }

  std::unique_ptr<Backend> fork() const override { return std::make_unique<DeviceBackend>(gpu_, watcher_, shared_); }

  void finish() override {
    if (!pending_) return;
    Batch batch = *std::exchange(pending_, std::nullopt);
    if (!watcher_.on_kernel) return batch.submit().wait();
    const Event work = batch.timed().submit();
    for (const Timing& step : work.timings()) {
      if (step.name != "upload" && step.name != "download") watcher_.on_kernel(step.ms);
    }
  }

  bool holds(const Array& array) const override {
    return array.tensor_on(gpu_) && array.size_bytes() <= limits().block_bytes;
  }

  // Kernels read and write four cells at a time.
  Array allocate(DType dtype, std::size_t count) override { return Array(gpu_.tensor(dtype, {round_up(count, 4)})); }

  Array load(const Array& source, std::size_t threads) override {
    const std::size_t count = element_count(source.shape());
    const std::size_t size = size_of(source.dtype());
    Array result = allocate(source.dtype(), count);
    const auto add_upload = [&](Batch& to, std::size_t begin, std::size_t end) -> Batch& {
      const Staging staging = gpu_.staging((end - begin) * size);
      source.read(begin, staging.bytes());
      return to.upload(staging, tensor_of(result).slice(begin, end - begin));
    };
    if (source.tensor_on(gpu_)) {
      copy(source, 0, result, 0, count);
    } else if (count * size <= (threads == 1 ? 8 : 2) * mebibyte) {
      add_upload(batch(), 0, count);
    } else {
      parallel_ranges(count, 2 * mebibyte / size, threads, [&](std::size_t begin, std::size_t end) {
        throw_if_cancelled(watcher_.stop);
        Batch own = gpu_.batch();
        add_upload(own, begin, end).submit().wait();
      });
    }
    return result;
  }

  void copy(const Array& from, std::size_t from_first, const Array& to, std::size_t to_first,
            std::size_t count) override {
    batch().copy(tensor_of(from).slice(from_first, count), tensor_of(to).slice(to_first, count));
  }

  Block download(const Block& block, std::size_t count) override {
    const auto add_download = [&](const Array& array) {
      const Staging staging = gpu_.staging(count * size_of(array.dtype()));
      batch().download(tensor_of(array).slice(0, count), staging);
      return Array(array.dtype(), {count}, staging);
    };
    Block copy{add_download(block.values), block.flags ? std::optional(add_download(*block.flags)) : std::nullopt};
    finish();
    return copy;
  }

  void run(const Task& task, const Domain& domain, const Block& result) override {
    DeviceKernel kernel = device_kernel_for(task, domain, gpu_.info());
    const Prologue prologue = prologue_of(domain, kernel.by_quads);
    std::vector<Tensor> buffers{upload(bytes_of(std::span(prologue.constants)))};
    if (!kernel.settings.empty()) buffers.push_back(upload(kernel.settings));
    buffers.push_back(tensor_of(result.values));
    if (result.flags) buffers.push_back(tensor_of(*result.flags));
    if (const std::size_t most = gpu_.info().max_buffers - std::max<std::size_t>(buffers.size(), 3);
        prologue.inputs.size() > most)
      fail("the expression reads {} inputs, slices and masks at once, and on this device the limit is {}",
           prologue.inputs.size(), most);
    for (const Array& input : prologue.inputs) buffers.push_back(tensor_of(input));

    if (result.flags) kernel.defines.push_back({"STORES_STATES"});
    if (size_of(result.values.dtype()) == 8) kernel.defines.push_back({"STORES_TWO_WORDS"});
    if (gpu_.info().fp64) kernel.defines.push_back({"WIDE_DOUBLE"});
    if (gpu_.info().type == DeviceType::Software) kernel.defines.push_back({"EXACT_DIVISION"});
    const ShaderSource source{"calc/" + kernel.shader,
                              fmt::format("{}#include \"calc/{}.glsl\"\n", prologue.text, kernel.shader)};
    if (kernel.starts_from_zeros) batch().fill(tensor_of(result.values), 0);
    if (result.flags && !kernel.by_quads) batch().fill(tensor_of(*result.flags), 0);
    batch().dispatch(shared_->kernel(source, kernel.defines), buffers, kernel.launch);
  }

  std::unique_ptr<Multiplication> multiplication(DType dtype, const matmul::Dims& dims, std::size_t memory) override {
    return std::make_unique<DeviceMultiplication>(gpu_.planning_for(memory), dtype, dims, watcher_);
  }

 private:
  Batch& batch() { return pending_ ? *pending_ : pending_.emplace(gpu_.batch()); }

  Tensor upload(ByteView bytes) {
    if (const std::optional<Tensor> kept = shared_->constants(bytes)) return *kept;
    const Staging staging = gpu_.staging(bytes.size());
    std::ranges::copy(bytes, staging.bytes().begin());
    Tensor tensor = gpu_.tensor(DType::U8, {bytes.size()});
    batch().upload(staging, tensor);
    return tensor;
  }

  Context gpu_;
  Watcher watcher_;
  std::shared_ptr<SharedResources> shared_;
  std::optional<Batch> pending_;
};

}  // namespace

std::unique_ptr<Backend> device_backend(const Context& gpu, const Watcher& watcher) {
  return std::make_unique<DeviceBackend>(gpu, watcher, std::make_shared<SharedResources>(gpu));
}

}  // namespace gpuc::calc

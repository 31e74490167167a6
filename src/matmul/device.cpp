#include "matmul/device.hpp"

#include <algorithm>
#include <optional>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "gpu/window.hpp"
#include "matmul/blocks.hpp"
#include "matmul/underflow.hpp"

namespace gpuc::matmul {
namespace {

Window window_of(std::size_t row, std::size_t column, std::size_t rows, std::size_t columns, std::size_t stride) {
  return {(row * stride + column) * sizeof(float), rows, columns * sizeof(float), stride * sizeof(float)};
}

// One operand's block on the device. It is sent again only when the window moves.
class ResidentBlock {
 public:
  ResidentBlock(Tensor storage, std::span<const float> matrix) : storage_(std::move(storage)), matrix_(matrix) {}

  Tensor show(const Window& window) {
    Tensor block = storage_.slice(0, window.bytes() / sizeof(float));
    if (std::exchange(shown_, window) != window) upload_window(bytes_of(matrix_), window, block);
    return block;
  }

 private:
  Tensor storage_;
  std::span<const float> matrix_;
  std::optional<Window> shown_;
};

}  // namespace

DeviceMatmul::DeviceMatmul(Context gpu, const KernelEntry& kernel, std::stop_token stop)
    : gpu_(std::move(gpu)), kernel_(kernel), stop_(std::move(stop)) {
  if (const std::string reason = kernel.why_unavailable(gpu_.info()); !reason.empty()) {
    fail_device("kernel {} cannot run on {}: {}", kernel.name, gpu_.info().name, reason);
  }
  chosen_ = kernel.prepare(gpu_);
  fallback_ = kernels().front().prepare(gpu_);
}

void DeviceMatmul::multiply(const Product& product) {
  const auto [m, n, k] = product.dims;
  if (product.dims.flops() == 0) {
    std::ranges::fill(product.c, 0.0F);
    return;
  }
  const Dims most = block_size(product.dims);
  ResidentBlock a(gpu_.tensor<float>({most.m, most.k}), product.a);
  ResidentBlock b(gpu_.tensor<float>({most.k, most.n}), product.b);
  const Tensor c_storage = gpu_.tensor<float>({most.m, most.n});
  for (std::size_t row = 0; row < m; row += most.m) {
    for (std::size_t column = 0; column < n; column += most.n) {
      Dims block{std::min(most.m, m - row), std::min(most.n, n - column)};
      const Tensor c = c_storage.slice(0, block.m * block.n);
      for (std::size_t depth = 0; depth < k; depth += most.k) {
        block.k = std::min(most.k, k - depth);
        run({a.show(window_of(row, depth, block.m, block.k, k)), b.show(window_of(depth, column, block.k, block.n, n)),
             c, block, depth > 0});
      }
      download_window(c, window_of(row, column, block.m, block.n, n), mutable_bytes_of(product.c));
    }
  }
  // The other kernels decline whatever comes near to underflow.
  if (&kernel_ == kernels().data() || tally_.declined_blocks > 0) tally_.mended_rows += mend_underflow(product);
}

double DeviceMatmul::run(const DeviceProduct& product) {
  throw_if_cancelled(stop_);
  KernelRun result = chosen_->run(product);
  ++tally_.blocks;
  if (!result.declined.empty()) {
    ++tally_.declined_blocks;
    tally_.why_declined = result.declined;
    result.device_ms += fallback_->run(product).device_ms;
  }
  tally_.device_ms += result.device_ms;
  return result.device_ms;
}

Dims DeviceMatmul::block_size(const Dims& whole) const {
  return plan_blocks(whole, gpu_.info(), gpu_.memory_budget(), *chosen_);
}

std::string DeviceMatmul::kernel_name() const {
  if (tally_.declined_blocks == 0) return std::string(kernel_.name);
  if (tally_.declined_blocks == tally_.blocks) return std::string(kernels().front().name);
  return fmt::format("{}+{}", kernel_.name, kernels().front().name);
}

}  // namespace gpuc::matmul

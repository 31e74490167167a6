#include "matmul/tensor.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t row_padding = 16;  // Bytes, as in shaders/matmul/tensor.comp.

// A fragment's rows must start on chunks.
std::size_t chunk_bytes(const FragmentShape& shape, DType type) {
  return std::gcd(std::gcd(shape.n, shape.k) * size_of(type), std::size_t{16});
}

}  // namespace

std::string why_no_tensor(const DeviceInfo& device, DType type) {
  if (device.tensor_cores.empty()) return device.why_no_tensor_cores;
  if (!device.tensor_cores.contains(type)) return fmt::format("the device's tensor cores take no {}", name_of(type));
  if (chunk_bytes(device.tensor_cores.at(type), type) < 8) return "the device's cooperative matrices are too narrow";
  return {};
}

// A software driver's cooperative matrices are slower than its plain arithmetic.
bool tensor_pays_off(const DeviceInfo& device, const Dims& dims) {
  return device.type != DeviceType::Software && std::min({dims.m, dims.n, dims.k}) >= 16;
}

std::vector<TileChoice> tensor_tilings(const DeviceInfo& device, DType type) {
  const FragmentShape shape = device.tensor_cores.at(type);
  const std::size_t chunk = chunk_bytes(shape, type);
  std::vector<TileChoice> choices;
  const auto offer = [&](const Tiling& tiling, std::optional<std::size_t> default_from) {
    const std::size_t rows = tiling.rows(shape);
    const std::size_t columns = tiling.columns(shape);
    const std::size_t slab = std::size_t{tiling.depth} * shape.k;
    const std::size_t threads = std::size_t{tiling.workers()} * device.subgroup_size;
    const std::size_t shared_bytes = (rows + columns) * slab * size_of(type) + (rows + slab) * row_padding +
                                     sizeof(float) * tiling.workers() * shape.m * shape.n;
    const bool fetches_evenly = std::gcd(rows, columns) * slab * size_of(type) % (threads * chunk) == 0;
    if (fetches_evenly && allows_workgroup(device, threads, shared_bytes)) {
      choices.push_back({tiling, rows, columns, default_from});
    }
  };
  if (device.type != DeviceType::Software) {
    offer({4, 4, 2, 2, 2}, 1);
    offer({4, 4, 2, 4, 2}, for_tuning);
    offer({4, 2, 2, 4, 4}, for_tuning);
    offer({2, 2, 2, 2, 4}, 0);
  }
  offer({2, 2, 2, 2, 2}, 0);
  offer({2, 2, 1, 1, 2}, 0);
  return choices;
}

std::unique_ptr<Multiplier> prepare_tensor(const Context& gpu, DType type, const Tiling& tiling) {
  const FragmentShape shape = gpu.info().tensor_cores.at(type);
  const std::size_t chunk = chunk_bytes(shape, type);
  KernelOptions fixed{{{"CHUNK_WORDS", std::to_string(chunk / 4)}}, fragment_constants(gpu.info(), type), true};
  add_tiling(fixed.constants, tiling, gpu.info().subgroup_size);
  return single_pass(gpu, type, "tensor", [=](const Dims& dims, std::size_t slice_depth) {
    Pass pass{tile_count(dims, tiling, shape), fixed};
    std::ranges::copy(
        alignment_constants(dims, slice_depth, chunk / size_of(type), std::size_t{tiling.depth} * shape.k),
        std::back_inserter(pass.options.constants));
    return pass;
  });
}

std::vector<Constant> fragment_constants(const DeviceInfo& device, DType type) {
  const auto [m, n, k] = device.tensor_cores.at(type);
  return {{"FRAGMENT_M", m}, {"FRAGMENT_N", n}, {"FRAGMENT_K", k}, {"LANES", device.subgroup_size}};
}

}  // namespace gpuc::matmul

#include "matmul/tensor.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "matmul/packed_halves.hpp"
#include "matmul/packed_int8.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t row_padding = 16;  // Bytes, as in shaders/matmul/tensor.comp.

std::unique_ptr<Multiplier> prepare_unpacked(const Context& gpu, DType type, const Tiling& tiling) {
  const FragmentShape shape = gpu.info().tensor_cores.at(type);
  const std::size_t chunk = chunk_bytes(shape, type);
  KernelOptions fixed{{chunk_define(chunk)}, fragment_constants(gpu.info(), type), true};
  add_tiling(fixed.constants, tiling, gpu.info().subgroup_size);
  return single_pass(gpu, type, "tensor", [=](const Dims& dims, std::size_t slice_depth) {
    Pass pass{tile_count(dims, tiling, shape), fixed};
    std::ranges::copy(
        alignment_constants(dims, slice_depth, chunk / size_of(type), std::size_t{tiling.depth} * shape.k),
        std::back_inserter(pass.options.constants));
    return pass;
  });
}

// Packs the operands first where that pays. Either way, each entry is summed in the same order.
class TensorProduct final : public Multiplier {
 public:
  TensorProduct(const Context& gpu, DType type, const Tiling& tiling)
      : gpu_(gpu), type_(type), tiling_(tiling), unpacked_(prepare_unpacked(gpu, type, tiling)) {}

  std::vector<std::size_t> scratch_bytes(const Dims& dims) const override {
    return choose(dims, dims.k).scratch_bytes(dims);
  }

  KernelRun run(const DeviceProduct& product, std::size_t slice_depth) override {
    return choose(product.dims, slice_depth).run(product, slice_depth);
  }

 private:
  // Packing pays only if each packed value is used many times. Aligned rows of f16 and bf16 gain the least from it.
  bool packing_pays(const Dims& dims) const {
    const bool is_aligned = std::gcd(dims.k, dims.n) * size_of(type_) % 16 == 0;
    const bool gains_less = is_aligned && type_ != DType::I8;
    const std::size_t least_on_hardware = gains_less ? 3072 : 768;
    const std::size_t least_side = gpu_.info().type == DeviceType::Software ? 64 : least_on_hardware;
    return 2 * dims.m * dims.n / (dims.m + dims.n) >= least_side && dims.k >= least_side / 4;
  }

  Multiplier& choose(const Dims& dims, std::size_t slice_depth) const {
    const bool is_int8 = type_ == DType::I8;
    const bool can_pack = is_int8 ? can_pack_int8(gpu_.info()) : can_pack_halves(gpu_.info(), type_);
    if (!can_pack || slice_depth < dims.k || !packing_pays(dims)) return *unpacked_;
    if (!packed_)
      packed_ = is_int8 ? prepare_packed_int8(gpu_, tiling_) : prepare_packed_halves(gpu_, type_, unrolled());
    return *packed_;
  }

  // With no shared memory to fill, the depth is only how many loads are in flight.
  Tiling unrolled() const {
    Tiling tiling = tiling_;
    tiling.depth = 4;
    return tiling;
  }

  Context gpu_;
  DType type_;
  Tiling tiling_;
  std::unique_ptr<Multiplier> unpacked_;
  mutable std::unique_ptr<Multiplier> packed_;  // Made when first needed, since that may run a kernel.
};

}  // namespace

std::string why_no_tensor(const DeviceInfo& device, DType type) {
  if (device.tensor_cores.empty()) return device.why_no_tensor_cores;
  if (!device.tensor_cores.contains(type)) return fmt::format("the device's tensor cores take no {}", name_of(type));
  const FragmentShape shape = device.tensor_cores.at(type);
  if (chunk_bytes(shape, type) < 8 || shape.m * shape.n % device.subgroup_size != 0)
    return "the device's cooperative matrices are too narrow";
  return {};
}

// A software driver's cooperative matrices are slower than its plain arithmetic.
bool tensor_pays_off(const Context& gpu, const Dims& dims) {
  return gpu.info().type != DeviceType::Software && std::min({dims.m, dims.n, dims.k}) >= 16;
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
  return std::make_unique<TensorProduct>(gpu, type, tiling);
}

}  // namespace gpuc::matmul

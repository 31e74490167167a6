#include "matmul/packed_halves.hpp"

#include <algorithm>
#include <numeric>

#include "base/checked.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

// These mirror the shaders that include pack_block.glsl.
constexpr std::size_t block_side = 64;
constexpr std::size_t least_block_rows = 32;
constexpr std::size_t block_threads = 128;
constexpr std::size_t octet = 8;

class PackedHalvesProduct final : public Multiplier {
 public:
  PackedHalvesProduct(const Context& gpu, DType type, const Tiling& tiling)
      : gpu_(gpu), tiling_(tiling), packer_(gpu, type, tiling, 1) {}

  std::vector<std::size_t> scratch_bytes(const Dims& dims) const override {
    return {packer_.packing(dims, false).bytes, packer_.packing(dims, true).bytes};
  }

  KernelRun run(const DeviceProduct& product, std::size_t /*slice_depth*/) override {
    const Dims& dims = product.dims;
    const PackedHalves a = packer_.packing(dims, false);
    const PackedHalves b = packer_.packing(dims, true);
    const std::array requests{pack_kernel(dims, a), pack_kernel(dims, b), product_kernel(dims)};
    if (!std::exchange(has_compiled_, true)) gpu_.compile_all(requests);

    const Tensor packed_a = gpu_.tensor<std::uint8_t>({a.bytes});
    const Tensor packed_b = gpu_.tensor<std::uint8_t>({b.bytes});
    const PushConstants push = product_constants(product, dims.k, {a.steps, a.padded_tiles, b.padded_tiles});
    const Extent a_blocks(a.padded_depth / block_side, a.padded_lines / block_side, dims.count);
    const Extent b_blocks(b.padded_lines / block_side, b.padded_depth / block_side, dims.count);
    Batch batch = gpu_.batch();
    batch.dispatch(gpu_.compile(requests[0]), {product.a, product.b, packed_a}, {.groups = a_blocks, .push = push});
    batch.dispatch(gpu_.compile(requests[1]), {product.a, product.b, packed_b}, {.groups = b_blocks, .push = push});
    batch.dispatch(gpu_.compile(requests[2]), {packed_a, packed_b, product.c},
                   {.groups = grid_of(a.tiles * b.tiles, dims.count), .push = push});
    return {batch.timed_as_whole().submit().device_ms()};
  }

 private:
  KernelRequest pack_kernel(const Dims& dims, const PackedHalves& operand) const {
    return packer_.request("halves/pack", {{"IS_B", operand.is_b},
                                           {"TILE_FRAGMENTS", operand.tile_fragments},
                                           {"K_ALIGNED", dims.k % octet == 0},
                                           {"N_ALIGNED", dims.n % octet == 0}});
  }

  KernelRequest product_kernel(const Dims& dims) const {
    std::vector<Constant> constants{{"N_ALIGNED", dims.n % 4 == 0}};
    add_tiling(constants, tiling_, gpu_.info().subgroup_size);
    return packer_.request("halves/product", constants);
  }

  Context gpu_;
  Tiling tiling_;
  HalfPacker packer_;
  bool has_compiled_ = false;
};

}  // namespace

bool can_pack_halves(const DeviceInfo& device, DType type) {
  const auto [m, n, k] = device.tensor_cores.at(type);
  const auto packable = [](std::uint32_t side) { return side % octet == 0 && least_block_rows % side == 0; };
  return packable(m) && packable(n) && packable(k) && block_threads % device.subgroup_size == 0;
}

HalfPacker::HalfPacker(const Context& gpu, DType type, const Tiling& tiling, std::size_t parts)
    : type_(type),
      shape_(gpu.info().tensor_cores.at(type)),
      tiling_(tiling),
      parts_(parts),
      lanes_(gpu.info().subgroup_size),
      constants_(fragment_constants(gpu.info(), type)) {
  constexpr float subnormal = 0x3p-24F;
  struct {
    std::uint32_t a_halves;
    std::uint32_t b_halves;
    std::array<float, 2> products;
  } probed{};
  const Tensor answers = gpu.tensor<std::uint8_t>({sizeof probed});
  gpu.dispatch(gpu.compile(request("halves/probe", {})), {answers}, {.groups = 1, .push = subnormal});
  answers.read(mutable_bytes_of(std::span(&probed, 1)));
  a_halves_ = probed.a_halves;
  b_halves_ = probed.b_halves;
  keeps_subnormals_ = std::ranges::count(probed.products, subnormal * static_cast<float>(shape_.k)) == 2;
  constants_.push_back({"A_HALVES", a_halves_});
  constants_.push_back({"B_HALVES", b_halves_});
}

PackedHalves HalfPacker::packing(const Dims& dims, bool is_b) const {
  PackedHalves p{.is_b = is_b, .lines = is_b ? dims.n : dims.m, .depth = dims.k};
  p.tile_fragments = is_b ? tiling_.across * tiling_.workers_across : tiling_.down * tiling_.workers_down;
  const std::size_t tile_lines = std::size_t{p.tile_fragments} * (is_b ? shape_.n : shape_.m);
  p.tiles = ceil_div(p.lines, tile_lines);
  p.padded_lines = round_up(p.lines, std::lcm(tile_lines, block_side));
  p.padded_tiles = p.padded_lines / tile_lines;
  p.padded_depth = round_up(p.depth, std::lcm(std::size_t{shape_.k} * tiling_.depth, block_side));
  p.steps = p.padded_depth / shape_.k;
  const std::size_t lane_bytes = parts_ * round_up(is_b ? b_halves_ : a_halves_, octet) * sizeof(std::uint16_t);
  constexpr std::size_t look_ahead = 1;
  p.bytes = (dims.count * p.padded_tiles * p.steps + look_ahead) * p.tile_fragments * lanes_ * lane_bytes;
  return p;
}

KernelRequest HalfPacker::request(const std::string& shader, std::vector<Constant> constants) const {
  constants.insert(constants.end(), constants_.begin(), constants_.end());
  return {shader_named(shader), {{type_define(type_)}, std::move(constants), true}};
}

std::unique_ptr<Multiplier> prepare_packed_halves(const Context& gpu, DType type, const Tiling& tiling) {
  return std::make_unique<PackedHalvesProduct>(gpu, type, tiling);
}

}  // namespace gpuc::matmul

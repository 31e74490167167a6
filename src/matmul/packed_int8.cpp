#include "matmul/packed_int8.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

class PackedInt8Product final : public Multiplier {
 public:
  PackedInt8Product(Context gpu, const Tiling& tiling) : gpu_(std::move(gpu)), tiling_(tiling) {}

  std::vector<std::size_t> scratch_bytes(const Dims& dims) const override {
    const PackedInt8 layout(gpu_.info(), tiling_, dims);
    return {layout.bytes(false, dims.count), layout.bytes(true, dims.count)};
  }

  KernelRun run(const DeviceProduct& product, std::size_t /*slice_depth*/) override {
    const Dims& dims = product.dims;
    const PackedInt8 layout(gpu_.info(), tiling_, dims);
    std::array requests{pack_kernel(layout, dims, false), pack_kernel(layout, dims, true),
                        layout.product_kernel("int8/product")};
    requests[2].options.constants.push_back({"N_ALIGNED", dims.n % 4 == 0});
    if (!std::exchange(has_compiled_, true)) gpu_.compile_all(requests);

    const Tensor packed_a = gpu_.tensor<std::uint8_t>({layout.bytes(false, dims.count)});
    const Tensor packed_b = gpu_.tensor<std::uint8_t>({layout.bytes(true, dims.count)});
    const std::size_t chunks = layout.line_chunks();
    const PushConstants push = product_constants(product, dims.k, {chunks, layout.lines(false), layout.lines(true)});
    Batch batch = gpu_.batch();
    batch.dispatch(gpu_.compile(requests[0]), {product.a, product.b, packed_a},
                   {.groups = grid_for_threads(chunks * layout.lines(false), dims.count), .push = push});
    batch.dispatch(gpu_.compile(requests[1]), {product.a, product.b, packed_b},
                   {.groups = grid_for_threads(chunks * layout.lines(true) / 4, dims.count), .push = push});
    batch.dispatch(gpu_.compile(requests[2]), {packed_a, packed_b, product.c},
                   {.groups = grid_of(layout.tiles(), dims.count), .push = push});
    return {batch.timed_as_whole().submit().device_ms()};
  }

 private:
  static KernelRequest pack_kernel(const PackedInt8& layout, const Dims& dims, bool is_b) {
    return layout.pack_kernel("int8/pack", DType::I8,
                              {{"IS_B", is_b}, {"K_ALIGNED", dims.k % 16 == 0}, {"N_ALIGNED", dims.n % 4 == 0}});
  }

  Context gpu_;
  Tiling tiling_;
  bool has_compiled_ = false;
};

}  // namespace

bool can_pack_int8(const DeviceInfo& device) {
  const auto [m, n, k] = device.tensor_cores.at(DType::I8);
  const auto packable = [](std::uint32_t side) { return side >= 8 && std::has_single_bit(side); };
  return packable(m) && packable(n) && packable(k);
}

PackedInt8::PackedInt8(const DeviceInfo& device, const Tiling& tiling, const Dims& dims)
    : device_(device),
      tiling_(tiling),
      shape_(device.tensor_cores.at(DType::I8)),
      chunk_bytes_(chunk_bytes(shape_, DType::I8)),
      a_lines_(round_up(dims.m, tiling.rows(shape_))),
      b_lines_(round_up(dims.n, tiling.columns(shape_))),
      depth_(round_up(dims.k, std::size_t{tiling.depth} * shape_.k)) {}

std::size_t PackedInt8::bytes(bool is_b, std::size_t layers) const {
  const std::size_t look_ahead = std::size_t{line_group()} * tiling_.depth * shape_.k;
  return layers * lines(is_b) * depth_ + look_ahead;
}

std::uint32_t PackedInt8::line_group() const {
  return narrow<std::uint32_t>(std::min(tiling_.rows(shape_), tiling_.columns(shape_)));
}

std::size_t PackedInt8::tiles() const { return tile_count({a_lines_, b_lines_}, tiling_, shape_); }

KernelRequest PackedInt8::pack_kernel(const std::string& shader, DType type, std::vector<Constant> constants) const {
  constants.push_back({"GROUP", line_group()});
  return {shader_named(shader), {{chunk_define(chunk_bytes_), type_define(type)}, std::move(constants)}};
}

KernelRequest PackedInt8::product_kernel(const std::string& shader) const {
  KernelRequest request = pack_kernel(shader, DType::I8, fragment_constants(device_, DType::I8));
  add_tiling(request.options.constants, tiling_, device_.subgroup_size);
  request.options.whole_subgroups = true;
  return request;
}

std::unique_ptr<Multiplier> prepare_packed_int8(const Context& gpu, const Tiling& tiling) {
  return std::make_unique<PackedInt8Product>(gpu, tiling);
}

}  // namespace gpuc::matmul

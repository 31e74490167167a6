#include "matmul/modular/modular.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "matmul/modular/moduli.hpp"
#include "matmul/modular/precision.hpp"
#include "matmul/packed_int8.hpp"
#include "matmul/pass.hpp"
#include "matmul/plan.hpp"
#include "matmul/tensor.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t survey_lines = 8;  // In a workgroup of survey.comp.

class Modular final : public Multiplier {
 public:
  Modular(Context gpu, const Tiling& tiling) : gpu_(std::move(gpu)), tiling_(tiling) {}

  std::vector<std::size_t> scratch_bytes(const Dims& dims) const override {
    const PackedInt8 layout(gpu_.info(), tiling_, dims);
    const std::size_t at_once = moduli_at_once(dims);
    return {layout.bytes(false, at_once), layout.bytes(true, at_once), result_bytes(layout, max_moduli),
            (dims.m + dims.n) * sizeof(std::int32_t), 2 * sizeof(Survey) + sizeof(ModuliTable)};
  }

  KernelRun run(const DeviceProduct& product, std::size_t /*slice_depth*/) override {
    const Dims& dims = product.dims;
    const PackedInt8 layout(gpu_.info(), tiling_, dims);
    if (!std::exchange(has_compiled_, true)) {
      gpu_.compile_all(std::array{product_kernel(layout), residues_kernel(layout, false), residues_kernel(layout, true),
                                  rebuild_kernel(layout, dims), survey_kernel(false), survey_kernel(true)});
    }
    const Tensor exponents = gpu_.tensor<std::int32_t>({dims.m + dims.n});
    std::array<Survey, 2> surveys{};
    const double survey_ms = survey(product, exponents, surveys);
    const auto choice = choose_precision(surveys[0], surveys[1], dims.k);
    if (const auto* reason = std::get_if<std::string>(&choice)) return {survey_ms, *reason};
    const auto& precision = std::get<Precision>(choice);
    return {survey_ms + multiply(product, layout, exponents, precision), {}, precision.moduli};
  }

 private:
  static std::size_t result_bytes(const PackedInt8& layout, std::size_t moduli) {
    return moduli * layout.lines(false) * layout.lines(true);
  }

  static KernelRequest survey_kernel(bool is_b) {
    return {shader_named("modular/survey"), {.constants = {{"IS_B", is_b}}}};
  }

  static KernelRequest residues_kernel(const PackedInt8& layout, bool is_b) {
    return layout.pack_kernel("modular/residues", DType::F64, {{"IS_B", is_b}});
  }

  static KernelRequest product_kernel(const PackedInt8& layout) { return layout.product_kernel("modular/product"); }

  static KernelRequest rebuild_kernel(const PackedInt8& layout, const Dims& dims) {
    return layout.pack_kernel("modular/rebuild", DType::F64, {{"N_ALIGNED", dims.n % 2 == 0}});
  }

  double survey(const DeviceProduct& product, const Tensor& exponents, std::array<Survey, 2>& surveys) const {
    const auto [m, n, k, count] = product.dims;
    const std::array push{narrow<std::uint32_t>(m), narrow<std::uint32_t>(n), narrow<std::uint32_t>(k)};
    const std::array found{gpu_.tensor<std::uint8_t>({sizeof(Survey)}), gpu_.tensor<std::uint8_t>({sizeof(Survey)})};
    Batch batch = gpu_.batch();
    batch.fill(found[0], 0).fill(found[1], 0);
    batch.dispatch(gpu_.compile(survey_kernel(false)), {product.a, found[0], exponents},
                   {.groups = ceil_div(m, survey_lines), .push = push});
    batch.dispatch(gpu_.compile(survey_kernel(true)), {product.b, found[1], exponents},
                   {.groups = ceil_div(n, survey_lines), .push = push});
    const Event passes = batch.timed_as_whole().submit();
    for (std::size_t i = 0; i < 2; ++i) found.at(i).read(mutable_bytes_of(std::span(surveys).subspan(i, 1)));
    return passes.device_ms();
  }

  // Each group of moduli reads the operands again, but device memory is slow to get, and submissions must be short.
  // Tensor cores do i8 at least four times as fast as `plain` does f32, which is what that limit is for.
  std::size_t moduli_at_once(const Dims& dims) const {
    const std::size_t for_memory = std::max<std::size_t>(4, 256 * mebibyte / ((dims.m + dims.n) * dims.k));
    const double for_time = 4 * max_submission_flops(gpu_.info()) / dims.flops();
    return static_cast<std::size_t>(std::clamp(for_time, 1.0, static_cast<double>(std::min(for_memory, max_moduli))));
  }

  double multiply(const DeviceProduct& product, const PackedInt8& layout, const Tensor& exponents,
                  const Precision& precision) const {
    const Dims& dims = product.dims;
    const std::size_t moduli = precision.moduli;
    const ModuliTable constants(moduli);
    const Tensor table = gpu_.tensor<std::uint8_t>({sizeof constants});
    table.write(bytes_of(std::span(&constants, 1)));
    const std::size_t at_once = std::min(moduli_at_once(dims), moduli);
    const Tensor packed_a = gpu_.tensor<std::uint8_t>({layout.bytes(false, at_once)});
    const Tensor packed_b = gpu_.tensor<std::uint8_t>({layout.bytes(true, at_once)});
    const Tensor residues = gpu_.tensor<std::uint8_t>({result_bytes(layout, moduli)});
    const auto push_for = [&](std::size_t first, std::size_t count) {
      return product_constants(product, dims.k,
                               {layout.line_chunks(), layout.lines(false), layout.lines(true), count, first,
                                precision.a_bits, precision.b_bits});
    };

    std::vector<Event> submissions;
    Batch batch = gpu_.batch();
    for (std::size_t first = 0; first < moduli; first += at_once) {
      if (first > 0) submissions.push_back(std::exchange(batch, gpu_.batch()).timed_as_whole().submit());
      const std::size_t count = std::min(at_once, moduli - first);
      const PushConstants push = push_for(first, count);
      for (const bool is_b : {false, true}) {
        batch.dispatch(gpu_.compile(residues_kernel(layout, is_b)),
                       {product.a, product.b, is_b ? packed_b : packed_a, table, exponents},
                       {.groups = grid_for_threads(layout.line_chunks() * layout.lines(is_b)), .push = push});
      }
      batch.dispatch(gpu_.compile(product_kernel(layout)), {packed_a, packed_b, residues, table},
                     {.groups = grid_of(layout.tiles(), count), .push = push});
    }
    batch.dispatch(gpu_.compile(rebuild_kernel(layout, dims)), {residues, product.b, product.c, table, exponents},
                   {.groups = grid_for_threads(dims.m * layout.lines(true) / 4), .push = push_for(0, moduli)});
    submissions.push_back(batch.timed_as_whole().submit());

    double device_ms = 0;
    for (const Event& submission : submissions) device_ms += submission.device_ms();
    return device_ms;
  }

  Context gpu_;
  Tiling tiling_;
  bool has_compiled_ = false;
};

// It is measured, since Vulkan does not report it. Cards run f64 either at half of f32's rate or at a sixteenth or
// less, so noise cannot change the answer.
bool has_slow_f64(const Context& gpu) {
  constexpr double between_the_kinds = 5;
  constexpr std::uint32_t iterations = 64;
  const Tensor sink = gpu.tensor<double>({1});
  const auto least_ms = [&](DType type) {
    Batch batch = gpu.batch();
    batch.dispatch(gpu.compile(shader_named("modular/rate"), {{type_define(type)}}), {sink},
                   {.groups = 32 * tiles_to_fill(gpu.info()), .push = iterations});
    const auto once = [&] { return batch.timed_as_whole().submit().device_ms(); };
    return std::min({once(), once(), once()});
  };
  const double single_ms = least_ms(DType::F32);
  return least_ms(DType::F64) > between_the_kinds * single_ms;
}

}  // namespace

std::string why_no_modular(const DeviceInfo& device, DType /*type*/) {
  if (std::string reason = why_no_tensor(device, DType::I8); !reason.empty()) return reason;
  return can_pack_int8(device) ? "" : "its cooperative matrices have a shape that gpuc cannot pack";
}

// Some 14 products of i8 cost less than one of f64 on any tensor cores. The passes around them must be repaid too.
bool modular_pays_off(const Context& gpu, const Dims& dims) {
  constexpr std::size_t least_side = 256;
  constexpr std::size_t least_side_with_fast_f64 = 2048;
  const std::size_t side = std::min({dims.m, dims.n, dims.k});
  if (gpu.info().type == DeviceType::Software || side < least_side) return false;
  return side >= least_side_with_fast_f64 || has_slow_f64(gpu);
}

std::vector<TileChoice> modular_tilings(const DeviceInfo& device, DType /*type*/) {
  return tensor_tilings(device, DType::I8);
}

std::unique_ptr<Multiplier> prepare_modular(const Context& gpu, DType /*type*/, const Tiling& tiling) {
  return std::make_unique<Modular>(gpu, tiling);
}

}  // namespace gpuc::matmul

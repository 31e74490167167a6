#include "matmul/pass.hpp"

#include <algorithm>
#include <cctype>

#include "base/checked.hpp"

namespace gpuc::matmul {
namespace {

class SinglePass final : public Multiplier {
 public:
  SinglePass(Context gpu, DType type, const std::string& shader, std::function<Pass(const Dims&, std::size_t)> plan)
      : gpu_(std::move(gpu)),
        type_(type),
        source_(ShaderSource::embedded("matmul/" + shader + ".comp")),
        plan_(std::move(plan)) {}

  KernelRun run(const DeviceProduct& product, std::size_t slice_depth) override {
    const auto [m, n, k, count] = product.dims;
    const std::size_t slices = ceil_div(k, slice_depth);
    Pass pass = plan_(product.dims, slice_depth);
    pass.options.defines.push_back(type_define(type_));
    std::array<std::uint32_t, 6> push{};
    std::ranges::transform(std::array{m, n, k, slices, slice_depth, product.shared_a ? 0 : m * k}, push.begin(),
                           narrow<std::uint32_t, std::size_t>);
    Batch batch = gpu_.batch();
    batch.dispatch(gpu_.compile(source_, pass.options), {product.a, product.b, product.c},
                   {.groups = grid_of(pass.groups, count * slices), .push = push});
    return {batch.timed().submit().device_ms()};
  }

 private:
  Context gpu_;
  DType type_;
  ShaderSource source_;
  std::function<Pass(const Dims&, std::size_t)> plan_;
};

}  // namespace

std::unique_ptr<Multiplier> single_pass(const Context& gpu, DType type, const std::string& shader,
                                        std::function<Pass(const Dims&, std::size_t)> plan) {
  return std::make_unique<SinglePass>(gpu, type, shader, std::move(plan));
}

// Wrapping arithmetic gives the same bits whether or not it is signed.
Define type_define(DType type) {
  std::string name(name_of(type));
  for (char& letter : name) letter = letter == 'u' ? 'I' : static_cast<char>(std::toupper(letter));
  return {name};
}

std::size_t vector_width(DType type) { return 16 / size_of(sum_type(type)); }

std::vector<Constant> alignment_constants(const Dims& dims, std::size_t slice_depth, std::size_t width,
                                          std::size_t step) {
  return {{"K_ALIGNED", dims.k % width == 0},
          {"N_ALIGNED", dims.n % width == 0},
          {"WHOLE_STEPS", dims.k % step == 0 && slice_depth % step == 0}};
}

Extent grid_of(std::size_t groups, std::size_t layers) {
  constexpr std::size_t groups_in_a_row = 32768;
  return {std::min(groups, groups_in_a_row), ceil_div(groups, groups_in_a_row), layers};
}

}  // namespace gpuc::matmul

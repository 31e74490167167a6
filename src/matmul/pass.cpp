#include "matmul/pass.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/checked.hpp"

namespace gpuc::matmul {
namespace {

class SinglePass final : public Multiplier {
 public:
  SinglePass(Context gpu, DType type, const std::string& shader, std::function<Pass(const Dims&, std::size_t)> plan)
      : gpu_(std::move(gpu)), type_(type), source_(shader_named(shader)), plan_(std::move(plan)) {}

  KernelRun run(const DeviceProduct& product, std::size_t slice_depth) override {
    const std::size_t slices = ceil_div(product.dims.k, slice_depth);
    Pass pass = plan_(product.dims, slice_depth);
    pass.options.defines.push_back(type_define(type_));
    Batch batch = gpu_.batch();
    batch.dispatch(
        gpu_.compile(source_, pass.options), {product.a, product.b, product.c},
        {.groups = grid_of(pass.groups, product.dims.count * slices), .push = product_constants(product, slice_depth)});
    return {batch.timed_as_whole().submit().device_ms()};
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

ShaderSource shader_named(const std::string& name) { return ShaderSource::embedded("matmul/" + name + ".comp"); }

PushConstants product_constants(const DeviceProduct& product, std::size_t slice_depth,
                                const std::vector<std::size_t>& more) {
  const auto [m, n, k, count] = product.dims;
  std::vector<std::uint32_t> words;
  for (const std::size_t value : {m, n, k, ceil_div(k, slice_depth), slice_depth, product.shared_a ? 0 : m * k})
    words.push_back(narrow<std::uint32_t>(value));
  std::ranges::transform(more, std::back_inserter(words), narrow<std::uint32_t, std::size_t>);
  return PushConstants::of_bytes(bytes_of(std::span(words)));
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

std::vector<Constant> fragment_constants(const DeviceInfo& device, DType type) {
  const auto [m, n, k] = device.tensor_cores.at(type);
  return {{"FRAGMENT_M", m}, {"FRAGMENT_N", n}, {"FRAGMENT_K", k}, {"LANES", device.subgroup_size}};
}

std::size_t chunk_bytes(const FragmentShape& shape, DType type) {
  return std::gcd(std::gcd(shape.n, shape.k) * size_of(type), std::size_t{16});
}

Define chunk_define(std::size_t bytes) { return {"CHUNK_WORDS", std::to_string(bytes / 4)}; }

Extent grid_of(std::size_t groups, std::size_t layers) {
  constexpr std::size_t groups_in_a_row = 32768;
  return {std::min(groups, groups_in_a_row), ceil_div(groups, groups_in_a_row), layers};
}

Extent grid_for_threads(std::size_t threads, std::size_t layers) { return grid_of(ceil_div(threads, 128), layers); }

}  // namespace gpuc::matmul

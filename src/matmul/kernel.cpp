#include "matmul/kernel.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "matmul/modular/modular.hpp"
#include "matmul/pass.hpp"
#include "matmul/plain.hpp"
#include "matmul/split.hpp"
#include "matmul/tensor.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t group_threads = 128;

std::unique_ptr<Multiplier> by_entries(const Context& gpu, DType type, const std::string& shader) {
  return single_pass(gpu, type, shader,
                     [](const Dims& dims, std::size_t) { return Pass{ceil_div(dims.m * dims.n, group_threads)}; });
}

std::unique_ptr<Multiplier> by_tiles(const Context& gpu, DType type, const std::string& shader, std::size_t rows,
                                     std::size_t columns) {
  return single_pass(gpu, type, shader, [=](const Dims& dims, std::size_t) {
    return Pass{ceil_div(dims.m, rows) * ceil_div(dims.n, columns)};
  });
}

std::unique_ptr<Multiplier> prepare_dot(const Context& gpu, DType type, const Tiling& /*tiling*/) {
  return single_pass(gpu, type, "dot", [width = vector_width(type)](const Dims& dims, std::size_t slice_depth) {
    constexpr std::size_t iterations = 4;
    const std::size_t lanes = std::min(group_threads, std::bit_ceil(ceil_div(slice_depth, iterations * width)));
    std::vector<Constant> constants = alignment_constants(dims, slice_depth, width, width);
    constants.insert(constants.end(), {{"LANES", narrow<std::uint32_t>(lanes)}, {"ONE_COLUMN", dims.n == 1}});
    return Pass{ceil_div(dims.m * dims.n, group_threads / lanes), {.constants = constants}};
  });
}

// Up to these sizes, a tile would be nearly all padding.
bool has_few_columns(const Context& /*gpu*/, const Dims& dims) { return dims.n <= 2 && dims.k >= 16; }
bool is_thin(const Context& gpu, const Dims& dims) {
  return (std::min(dims.m, dims.n) <= 4 || dims.m * dims.n <= 256) && !has_few_columns(gpu, dims);
}

}  // namespace

std::span<const KernelEntry> kernels() {
  using enum DType;
  // clang-format off
  static const std::vector<KernelEntry> table{
      {"naive", "a thread for each entry", {}, Grain::Entries, 128,
       [](const Context& gpu, DType type, const Tiling&) { return by_entries(gpu, type, "naive"); }},
      {"coalesced", "neighbouring threads read neighbouring memory; for a vector times a matrix", {}, Grain::Entries, 16,
       [](const Context& gpu, DType type, const Tiling&) { return by_entries(gpu, type, "coalesced"); }, is_thin},
      {"shared", "tiles of A and B in shared memory", {}, Grain::Tiles, 8,
       [](const Context& gpu, DType type, const Tiling&) { return by_tiles(gpu, type, "shared", 8, 16); }},
      {"tile1d", "a strip of C in each thread's registers", {}, Grain::Tiles, 4,
       [](const Context& gpu, DType type, const Tiling&) { return by_tiles(gpu, type, "tile1d", 32, 32); }},
      {"tile2d", "a rectangle of C in each thread's registers", {}, Grain::Tiles, 2,
       [](const Context& gpu, DType type, const Tiling&) { return by_tiles(gpu, type, "tile2d", 64, 64); }},
      {"plain", "vectorised warp tiles with double buffering; for any device", {}, Grain::Tiles, 1,
       prepare_plain, nullptr, nullptr, plain_tilings},
      {"tensor", "tensor cores, summing in 32 bits", {F16, BF16, I8}, Grain::Tiles, 1,
       prepare_tensor, tensor_pays_off, why_no_tensor, tensor_tilings},
      {"split", "each f32 as two f16 halves, on tensor cores", {F32}, Grain::Whole, 1,
       prepare_split, split_pays_off, why_no_split, split_tilings},
      {"modular", "f64 as residues in i8, on tensor cores", {F64}, Grain::Whole, 1.0 / 32,
       prepare_modular, modular_pays_off, why_no_modular, modular_tilings},
      {"dot", "many threads to an entry; for a matrix times a vector", {}, Grain::Lanes, 256,
       prepare_dot, has_few_columns},
  };
  // clang-format on
  return table;
}

bool KernelEntry::takes(DType type) const { return types.empty() || std::ranges::count(types, type) > 0; }

std::string KernelEntry::why_not_taken(DType type) const {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const DType taken : types) names.emplace_back(name_of(taken));
  return fmt::format("it takes {}, not {}", join(names, ", "), name_of(type));
}

DType KernelEntry::type_for(DType type) const {
  return type == DType::F32 && !takes(type) && takes(DType::F16) ? DType::F16 : type;
}

std::string KernelEntry::why_unavailable(const DeviceInfo& device, DType type) const {
  if (!takes(type)) return why_not_taken(type);
  std::string reason = why_type_is_missing(device, type);
  if (reason.empty() && why_not_here) reason = why_not_here(device, type);
  if (reason.empty() && tilings && tilings(device, type).empty()) reason = "none of its tiles fits the device's limits";
  return reason;
}

const KernelEntry* kernel_named(std::string_view name) {
  const auto found = std::ranges::find(kernels(), name, &KernelEntry::name);
  return found == kernels().end() ? nullptr : &*found;
}

const KernelEntry& plain_kernel() { return *kernel_named("plain"); }

const KernelEntry& default_kernel(const Context& gpu, DType type, const Dims& dims) {
  for (const KernelEntry& kernel : kernels()) {
    if (kernel.pays_off && kernel.why_unavailable(gpu.info(), type).empty() && kernel.pays_off(gpu, dims))
      return kernel;
  }
  return plain_kernel();
}

std::string why_type_is_missing(const DeviceInfo& device, DType type) {
  const bool has = size_of(type) < 8 || (is_float(type) ? device.fp64 : device.int64);
  return has ? std::string() : fmt::format("the device has no {} arithmetic", name_of(type));
}

}  // namespace gpuc::matmul

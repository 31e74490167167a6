#include "matmul/split.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "matmul/packed_halves.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

// These mirror the shaders.
enum class Verdict : std::uint32_t { Safe, NotFinite, Extreme, WideRange, WrongGuess };
constexpr std::size_t range_header_words = 10;
constexpr std::size_t words_per_line = 3;
constexpr std::size_t scan_rows = 4;
constexpr std::size_t scan_columns = 128;
constexpr std::uint32_t scan_repeats = 8;
constexpr std::size_t pack_rows = 32;
constexpr std::size_t pack_columns = 64;

std::string explain(Verdict verdict) {
  switch (verdict) {
    case Verdict::Safe:
      return {};
    case Verdict::NotFinite:
      return "the input holds infinity or NaN";
    case Verdict::Extreme:
      return "the product may overflow or underflow f32";
    default:
      return "a row of A or a column of B spans too wide a range";
  }
}

class Split final : public Multiplier {
 public:
  Split(const Context& gpu, const Tiling& tiling) : gpu_(gpu), tiling_(tiling), packer_(gpu, DType::F16, tiling, 2) {}

  std::vector<std::size_t> scratch_bytes(const Dims& dims) const override {
    return {packer_.packing(dims, false).bytes, packer_.packing(dims, true).bytes,
            range_words(dims) * sizeof(std::uint32_t)};
  }

  KernelRun run(const DeviceProduct& product, std::size_t /*slice_depth*/) override {
    if (!packer_.keeps_subnormals()) return {.declined = "this device flushes f16 subnormals to zero"};
    if (!std::exchange(has_compiled_, true)) compile_kernels(product.dims);
    KernelRun guess = attempt(product, Peaks::Guessed);
    if (guess.declined.empty()) return guess;
    KernelRun sure = attempt(product, Peaks::Scanned);
    sure.device_ms += guess.device_ms;
    return sure;
  }

 private:
  enum class Peaks { Guessed, Scanned };

  // Those of a first attempt.
  void compile_kernels(const Dims& dims) const {
    gpu_.compile_all(std::array{product_kernel(dims), pack_kernel(packer_.packing(dims, false), Peaks::Guessed),
                                pack_kernel(packer_.packing(dims, true), Peaks::Guessed),
                                KernelRequest{source("sample")}, KernelRequest{source("summarise")}});
  }

  KernelRun attempt(const DeviceProduct& product, Peaks peaks) const {
    const PackedHalves a = packer_.packing(product.dims, false);
    const PackedHalves b = packer_.packing(product.dims, true);
    const auto m = narrow<std::uint32_t>(product.dims.m);
    const auto n = narrow<std::uint32_t>(product.dims.n);
    const auto k = narrow<std::uint32_t>(product.dims.k);
    const Tensor ranges = gpu_.tensor<std::uint32_t>({range_words(product.dims)});

    Batch batch = gpu_.batch();
    if (peaks == Peaks::Guessed) {
      batch.dispatch(gpu_.compile(source("sample")), {ranges, product.a, product.b},
                     {.threads = std::size_t{m} + n, .push = std::array{m, n, k}});
    } else {
      batch.fill(ranges, 0);
    }
    const Tensor packed_a = pack(batch, product.a, a, ranges, 0, peaks);
    const Tensor packed_b = pack(batch, product.b, b, ranges, m, peaks);
    batch.dispatch(gpu_.compile(source("summarise")), {ranges},
                   {.threads = std::size_t{m} + n, .push = std::array{m, n}});
    const std::array push{
        m, n, k, narrow<std::uint32_t>(a.steps), narrow<std::uint32_t>(a.tiles), narrow<std::uint32_t>(b.tiles)};
    batch.dispatch(gpu_.compile(product_kernel(product.dims)), {ranges, packed_a, packed_b, product.c},
                   {.groups = grid_of(a.tiles * b.tiles), .push = push});
    const Event passes = batch.timed_as_whole().submit();
    Verdict verdict{};
    ranges.slice(0, 1).read(mutable_bytes_of(std::span(&verdict, 1)));
    return {passes.device_ms(), explain(verdict)};
  }

  static ShaderSource source(const std::string& name) { return shader_named("split/" + name); }
  static std::size_t range_words(const Dims& dims) { return range_header_words + words_per_line * (dims.m + dims.n); }
  std::uint32_t lanes() const { return gpu_.info().subgroup_size; }

  KernelRequest product_kernel(const Dims& dims) const {
    std::vector<Constant> constants{{"N_ALIGNED", dims.n % 4 == 0}};
    add_tiling(constants, tiling_, lanes());
    return packer_.request("split/product", constants);
  }

  static std::vector<Constant> operand_constants(const PackedHalves& p) {
    return {{"IS_B", p.is_b}, {"ALIGNED", (p.is_b ? p.lines : p.depth) % 4 == 0}};
  }

  KernelRequest pack_kernel(const PackedHalves& p, Peaks peaks) const {
    std::vector<Constant> constants = operand_constants(p);
    constants.insert(constants.end(), {{"TILE_FRAGMENTS", p.tile_fragments}, {"GUESSED", peaks == Peaks::Guessed}});
    return packer_.request("split/pack", constants);
  }

  Tensor pack(Batch& batch, const Tensor& operand, const PackedHalves& p, const Tensor& ranges,
              std::uint32_t first_line, Peaks peaks) const {
    const auto rows = narrow<std::uint32_t>(p.is_b ? p.depth : p.lines);
    const auto columns = narrow<std::uint32_t>(p.is_b ? p.lines : p.depth);

    if (peaks == Peaks::Scanned) {
      const Extent strips(ceil_div(columns, scan_columns * (p.is_b ? 1 : scan_repeats)),
                          ceil_div(rows, scan_rows * (p.is_b ? scan_repeats : 1)));
      std::vector<Constant> constants = operand_constants(p);
      constants.push_back({"REPEATS", scan_repeats});
      batch.dispatch(gpu_.compile(source("scan"), {.constants = constants}), {ranges, operand},
                     {.groups = strips, .push = std::array{rows, columns, first_line}});
    }

    Tensor packed = gpu_.tensor<std::uint8_t>({p.bytes});
    const Extent blocks((p.is_b ? p.padded_lines : p.padded_depth) / pack_columns,
                        (p.is_b ? p.padded_depth : p.padded_lines) / pack_rows);
    batch.dispatch(gpu_.compile(pack_kernel(p, peaks)), {ranges, operand, packed},
                   {.groups = blocks, .push = std::array{rows, columns, first_line, narrow<std::uint32_t>(p.steps)}});
    return packed;
  }

  Context gpu_;
  Tiling tiling_;
  HalfPacker packer_;
  bool has_compiled_ = false;
};

}  // namespace

std::string why_no_split(const DeviceInfo& device, DType /*type*/) {
  if (device.tensor_cores.empty()) return device.why_no_tensor_cores;
  const auto [m, n, k] = device.tensor_cores.at(DType::F16);
  if (can_pack_halves(device, DType::F16) && m * n % (4 * device.subgroup_size) == 0) return {};
  return "its cooperative matrices have a shape that gpuc cannot pack";
}

// Three f16 products must cost less than one in f32. That holds for NVIDIA's tensor cores, not for matrix instructions
// that run on the ordinary units, and it takes a large product to repay the packing.
bool split_pays_off(const Context& gpu, const Dims& dims) {
  constexpr std::size_t least_side = 256;
  constexpr std::size_t least_entries = std::size_t{768} * 768;
  return gpu.info().vendor_id == DeviceInfo::nvidia && std::min({dims.m, dims.n, dims.k}) >= least_side &&
         dims.m * dims.n >= least_entries;
}

std::vector<TileChoice> split_tilings(const DeviceInfo& device, DType /*type*/) {
  const FragmentShape shape = device.tensor_cores.at(DType::F16);
  std::vector<TileChoice> choices;
  const auto offer = [&](const Tiling& tiling, std::optional<std::size_t> default_from) {
    const std::size_t rows = tiling.rows(shape);
    const std::size_t columns = tiling.columns(shape);
    const std::size_t shared_bytes =
        sizeof(float) * (std::size_t{tiling.workers()} * shape.m * shape.n + rows + columns);
    if (allows_workgroup(device, std::size_t{tiling.workers()} * device.subgroup_size, shared_bytes)) {
      choices.push_back({tiling, rows, columns, default_from});
    }
  };
  // The depth is the length of a chain, which the error depends on, so it must not vary.
  if (device.type != DeviceType::Software) {
    offer({3, 3, 2, 2, 4}, 12);
    offer({4, 2, 2, 2, 4}, 3);
    offer({4, 2, 1, 2, 4}, for_tuning);
    offer({4, 2, 2, 4, 4}, for_tuning);
  }
  offer({2, 2, 2, 2, 4}, 0);
  offer({2, 2, 1, 1, 4}, 0);
  return choices;
}

std::unique_ptr<Multiplier> prepare_split(const Context& gpu, DType /*type*/, const Tiling& tiling) {
  return std::make_unique<Split>(gpu, tiling);
}

}  // namespace gpuc::matmul

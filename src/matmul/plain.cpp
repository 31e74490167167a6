#include "matmul/plain.hpp"

#include "base/checked.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

constexpr FragmentShape one_entry{1, 1, 1};

}  // namespace

std::vector<TileChoice> plain_tilings(const DeviceInfo& device, DType type) {
  const std::size_t width = vector_width(type);
  std::vector<TileChoice> choices;
  const auto offer = [&](const Tiling& tiling, std::optional<std::size_t> default_from) {
    const std::size_t rows = tiling.rows(one_entry);
    const std::size_t columns = tiling.columns(one_entry);
    const std::size_t shared_bytes = 2 * (rows + width + columns) * tiling.depth * size_of(sum_type(type));
    if (allows_workgroup(device, tiling.workers(), shared_bytes))
      choices.push_back({tiling, rows, columns, default_from});
  };
  if (device.type != DeviceType::Software) {
    offer({8, 8, 16, 16, 8}, 1);
    offer({8, 8, 8, 16, 8}, 1);
    offer({4, 4, 16, 16, 16}, for_tuning);
    if (width == 4) offer({8, 16, 16, 16, 8}, for_tuning);
  }
  offer({8, 8, 8, 8, 4}, device.type == DeviceType::Software ? 4 : for_tuning);
  offer({4, 4, 8, 8, 8}, 0);
  return choices;
}

std::unique_ptr<Multiplier> prepare_plain(const Context& gpu, DType type, const Tiling& tiling) {
  return single_pass(gpu, type, "plain", [=](const Dims& dims, std::size_t slice_depth) {
    std::vector<Constant> constants =
        alignment_constants(dims, slice_depth, vector_width(type), std::size_t{2} * tiling.depth);
    add_tiling(constants, tiling, 1);
    return Pass{tile_count(dims, tiling, one_entry), {.constants = constants}};
  });
}

}  // namespace gpuc::matmul

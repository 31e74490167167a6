#include "matmul/plain.hpp"

#include "base/checked.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

constexpr FragmentShape one_entry{1, 1, 1};
constexpr Tiling for_two_teams{4, 4, 8, 16, 16};

bool fits(const DeviceInfo& device, DType type, const Tiling& tiling, std::size_t teams) {
  const std::size_t lines = tiling.rows(one_entry) + vector_width(type) + tiling.columns(one_entry);
  return allows_workgroup(device, teams * tiling.workers(), teams * 2 * lines * tiling.depth * size_of(sum_type(type)));
}

// It depends on the shape alone, so that the tiling still changes no bit of a result.
bool needs_two_teams(const DeviceInfo& device, DType type, const Dims& dims, std::size_t slice_depth) {
  const std::size_t tiles = tile_count(dims, for_two_teams, one_entry) * dims.count * ceil_div(dims.k, slice_depth);
  const bool is_deep = slice_depth >= std::size_t{8} * for_two_teams.depth;
  return is_deep && tiles <= tiles_to_fill(device) * 9 / 8 && fits(device, type, for_two_teams, 2);
}

}  // namespace

std::vector<TileChoice> plain_tilings(const DeviceInfo& device, DType type) {
  const std::size_t width = vector_width(type);
  std::vector<TileChoice> choices;
  const auto offer = [&](const Tiling& tiling, std::optional<std::size_t> default_from) {
    const std::size_t rows = tiling.rows(one_entry);
    const std::size_t columns = tiling.columns(one_entry);
    if (fits(device, type, tiling, 1)) choices.push_back({tiling, rows, columns, default_from});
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

std::unique_ptr<Multiplier> prepare_plain(const Context& gpu, DType type, const Tiling& chosen) {
  return single_pass(gpu, type, "plain", [=](const Dims& dims, std::size_t slice_depth) {
    const std::uint32_t teams = needs_two_teams(gpu.info(), type, dims, slice_depth) ? 2 : 1;
    const Tiling& tiling = teams == 2 ? for_two_teams : chosen;
    std::vector<Constant> constants =
        alignment_constants(dims, slice_depth, vector_width(type), std::size_t{2} * teams * tiling.depth);
    add_tiling(constants, tiling, 1);
    constants.push_back({"TEAMS", teams});
    return Pass{tile_count(dims, tiling, one_entry), {.constants = constants}};
  });
}

}  // namespace gpuc::matmul

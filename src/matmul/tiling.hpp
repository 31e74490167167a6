#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "gpu/device_info.hpp"
#include "gpu/kernel.hpp"
#include "matmul/product.hpp"

namespace gpuc::matmul {

/// The shape of a workgroup's work. For `plain`, a worker is a thread and a unit is an entry; on tensor cores, they are
/// a subgroup and a fragment. No tiling changes a result's bits.
struct Tiling {
  std::uint32_t down = 0;  ///< The units that one worker owns.
  std::uint32_t across = 0;
  std::uint32_t workers_down = 0;
  std::uint32_t workers_across = 0;
  std::uint32_t depth = 0;  ///< Units along K in a slab; for `split`, in a chain.

  std::uint32_t workers() const { return workers_down * workers_across; }

  /// The size of the tile, in entries.
  std::size_t rows(const FragmentShape& unit) const { return std::size_t{down} * workers_down * unit.m; }
  std::size_t columns(const FragmentShape& unit) const { return std::size_t{across} * workers_across * unit.n; }

  bool operator==(const Tiling&) const = default;
};

struct TileChoice {
  Tiling tiling;
  std::size_t rows;  ///< Of the tile, in entries.
  std::size_t columns;
  /// It is the default for a product with at least this many times tiles_to_fill() tiles. With 0, for any product.
  std::optional<std::size_t> default_from;
};

/// Marks a choice that only --tune may pick.
constexpr std::optional<std::size_t> for_tuning;

bool allows_workgroup(const DeviceInfo& device, std::size_t threads, std::size_t shared_bytes);

/// Adds the constants that a tiled shader declares. A worker has `lanes` threads.
void add_tiling(std::vector<Constant>& constants, const Tiling& tiling, std::uint32_t lanes);

/// For one product, with units of that shape.
std::size_t tile_count(const Dims& dims, const Tiling& tiling, const FragmentShape& unit);

/// About how many tiles it takes to keep every part of a device at work.
std::size_t tiles_to_fill(const DeviceInfo& device);

/// Large tiles reuse more, so they come first. This is the first that there is enough work for, and that mostly lies
/// inside C.
Tiling default_tiling(std::span<const TileChoice> choices, const DeviceInfo& device, const Dims& dims);

}  // namespace gpuc::matmul

#pragma once

#include "commands/compare.hpp"
#include "io/item.hpp"

// Which pictures are compared with which, and in what form.

namespace gpuc::comparison {

constexpr std::string_view several_frames = "it has several frames or pages; --frame N compares one";

/// What both pictures of a pair are turned into.
struct CommonForm {
  std::size_t channels = 0;
  Depth depth = Depth::U8;
  bool needs_srgb = false;

  auto operator<=>(const CommonForm&) const = default;
};

struct Pair {
  std::array<Item, 2> items;  ///< One that is missing has no name.
  std::string problem = {};   ///< If so, they are not compared.
  std::string difference_path = {};
  CommonForm form = {};
  std::size_t pixels = 0;
  std::size_t jpegs = 0;
  bool may_lie_apart = false;  ///< Both have GeoTIFF tags, and those differ.
};

/// In the order of their names. It reads their headers.
std::vector<Pair> list_pairs(const CompareOptions& options, const Job& job);

}  // namespace gpuc::comparison

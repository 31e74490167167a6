#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc {

/// A colour look-up table in the .cube format of Adobe and Resolve: a 1D table, a 3D one, or the first and then the
/// second.
struct Cube {
  struct Table {
    std::size_t size = 0;  ///< Points along each axis; 0 if there is no such table.
    std::array<float, 3> low{0, 0, 0};
    std::array<float, 3> high{1, 1, 1};
    std::vector<float> values;  ///< RGB triples. In 3D, red varies fastest.
  };
  Table curves;
  Table lattice;
};

/// Tables marked as for video range are rescaled to take and give full range. Errors begin "NAME:LINE:".
Cube parse_cube(std::string_view text, const std::string& name);

/// A 3D table over 0..1.
std::string format_cube(const Cube::Table& lattice);

}  // namespace gpuc

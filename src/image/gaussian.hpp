#pragma once

#include "image/filter.hpp"

namespace gpuc::image {

/// Filters that blur a picture of that size, with its edges extended. Their cost for each pixel has a bound that does
/// not depend on sigma.
std::vector<Filter> gaussian_blur(const Size& size, double sigma);

/// The same with one filter each way. Its cost grows with sigma, but it reaches little more than half as far.
std::vector<Filter> direct_gaussian_blur(const Size& size, double sigma);

}  // namespace gpuc::image

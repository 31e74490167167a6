#pragma once

#include <string_view>

#include "array/array.hpp"
#include "image/geometry.hpp"

namespace gpuc::image {

/// Sets a line of text in the system's sans-serif font, through Pango, which is loaded on first use. It is centred, and
/// shortened in the middle if it is too long. Gives each pixel's coverage, as an array of height x width bytes.
Array draw_caption(std::string_view text, const Size& box);

/// Throws, naming the package, if that is not installed.
void require_lettering();

}  // namespace gpuc::image

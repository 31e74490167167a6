#pragma once

#include <string>
#include <vector>

#include "image/process.hpp"

namespace gpuc::image {

/// What would be gone for good if the planned result replaced the file that `source` came from, each to follow "it
/// would lose". Changes of size and tone, which are the point of an edit, do not count.
std::vector<std::string> losses_of(const Image& source, const PlannedImage& planned, const OutputSettings& settings);

}  // namespace gpuc::image

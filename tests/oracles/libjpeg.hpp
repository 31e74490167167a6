#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// libjpeg as a reference, for the tests and the fuzz targets. Its errors leave as std::runtime_error.

namespace gpuc::test {

/// Each component's blocks in turn, row by row, padded to whole MCUs.
std::vector<std::int32_t> coefficients_of(std::string_view file);

/// The same from gpuc's entropy decoder for progressive files. Empty if that declines.
std::vector<std::int32_t> our_progressive_coefficients(std::string_view file);

enum class Scans { One, UsualProgression, RandomProgression };

/// The same coefficients and restart interval in a progressive file.
std::string as_progressive(std::string_view file, Scans scans, unsigned seed = 1);

}  // namespace gpuc::test

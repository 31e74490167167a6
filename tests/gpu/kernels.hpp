#pragma once

#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

// A simple kernel and its reference on the host, for the tests of the GPU layer.

namespace gpuc::test {

/// y = x * scale + 1, in wrapping integers so that results are exact.
constexpr std::string_view affine_source = R"(
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Push { uint scale; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < y.length()) y[i] = x[i] * scale + 1;
})";

inline std::vector<std::uint32_t> affine(std::vector<std::uint32_t> values, std::uint32_t scale) {
  for (std::uint32_t& value : values) value = value * scale + 1;
  return values;
}

inline std::vector<std::uint32_t> random_words(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<std::uint32_t> words(count);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
  return words;
}

}  // namespace gpuc::test

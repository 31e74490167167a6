// One layer of a network, max(x @ w, 0), with no trip to the host between its two steps.
#include <iostream>

#include <gpuc/gpuc.hpp>

constexpr const char* relu = R"(
layout(local_size_x = 128) in;
layout(binding = 0) buffer Values { float v[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < v.length()) v[i] = max(v[i], 0);
})";

int main() try {
  const gpuc::Context gpu;
  const auto x = gpu.upload(std::vector<float>{1, 2, 3, 4}, {2, 2});
  const auto w = gpu.upload(std::vector<float>{5, 2, 6, -1.25}, {2, 2});
  const auto y = gpuc::matmul(x, w);
  gpu.dispatch(gpu.compile(relu), {y}, {.threads = y.size()}).wait();
  for (const float value : y.download<float>()) std::cout << value << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

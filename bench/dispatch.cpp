// Prints the median milliseconds of a small dispatch and the wait for it, through the installed interface.
#include <iostream>

#include <gpuc/gpuc.hpp>

#include "base/timing.hpp"

int main() try {
  const gpuc::Context gpu;
  const gpuc::Tensor values = gpu.upload(std::vector<float>(1024));
  const gpuc::Kernel kernel = gpu.compile(
      "layout(local_size_x = 128) in; layout(binding = 0) buffer V { float v[]; };"
      "void main() { v[gl_GlobalInvocationID.x] += 1; }");
  std::vector<double> samples(10'000);
  for (double& sample : samples) {
    const gpuc::Stopwatch watch;
    gpu.dispatch(kernel, {values}, {.threads = 1024}).wait();
    sample = watch.elapsed_ms();
  }
  if (values.download<float>().back() != static_cast<float>(samples.size()))
    throw std::runtime_error("a dispatch was lost");
  std::cout << gpuc::median(samples) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

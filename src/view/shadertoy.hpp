#pragma once

#include <stop_token>

#include "base/pace.hpp"
#include "view/channels.hpp"

namespace gpuc::view {

/// Compiles text that defines mainImage. Errors give its own name and lines.
Kernel compile_shadertoy(const Context& gpu, const ShaderSource& source);

/// Those of SPIR-V that a device needs in order to run it.
std::vector<std::uint32_t> capabilities_of_shadertoy(const Context& gpu, const ShaderSource& source);

/// The shader's inputs for one picture.
struct Frame {
  std::size_t width = 0;
  std::size_t height = 0;
  double time = 0;
  double delta = 0;
  std::size_t number = 0;
  std::array<float, 4> mouse{};
  std::array<float, 4> date{};  ///< The year, the month from 0, the day, and seconds since midnight.
};

/// Renders in bands, so that neither a large picture nor a slow shader is too much for the device at once.
class Renderer {
 public:
  Renderer(Context gpu, const Channels& channels, std::stop_token stop);

  /// 8-bit RGB. Like Shadertoy, it ignores alpha.
  Array render(const Kernel& shader, const Frame& frame);

 private:
  Context gpu_;
  Tensor channels_;
  std::stop_token stop_;
  std::size_t paced_width_ = 0;
  std::optional<Pace> pace_;
};

}  // namespace gpuc::view

#pragma once

#include "image/step.hpp"

namespace gpuc::image {

/// The part of a gather's input that one tile reads, stored densely.
template <class Real>
struct Neighbours {
  std::span<const Rgba<Real>> pixels;
  Rect rect;
  Size picture_size;

  /// By its place in the whole picture. Beyond the picture's edge, it reads as the edge.
  const Rgba<Real>& at(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return pixels[within(Y, y) * rect.size[X] + within(X, x)];
  }

 private:
  std::size_t within(Axis axis, std::ptrdiff_t place) const {
    const auto last = static_cast<std::ptrdiff_t>(picture_size[axis]) - 1;
    return static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(place, 0, last)) - rect.origin[axis];
  }
};

/// Makes each pixel, in any way, from those around a place in its input. A warp is one, and so is a filter that is not
/// separable. A gather never changes, so programs and threads share it.
class Gather {
 public:
  /// What it reads.
  struct Footprint {
    Size input_size;
    Size output_size;
    Affine to_input = {};    ///< From a place in the output to the middle of what it reads.
    std::size_t radius = 0;  ///< How many pixels further it reads, along each axis.
    std::size_t taps = 1;    ///< Reads for each pixel: a measure of time.
  };

  /// The shader's function is `vec4 NAME(uint at)`; see shaders/imgproc/gather.glsl.
  Gather(Step::Shader shader, const Footprint& footprint) : shader_(std::move(shader)), footprint_(footprint) {}
  virtual ~Gather() = default;

  const Step::Shader& shader() const { return shader_; }
  const Footprint& footprint() const { return footprint_; }

  /// The input that a part of the output reads.
  Rect input_for(const Rect& output) const;
  /// The most input that any tile of that size reads.
  Size reach(const Size& tile) const;

  /// The CPU path, and the same in double for --verify. It fills the run.
  virtual void apply(const Neighbours<float>& input, const Run<float>& run) const = 0;
  virtual void apply(const Neighbours<double>& input, const Run<double>& run) const = 0;

 private:
  Step::Shader shader_;
  Footprint footprint_;
};

using GatherPointer = std::shared_ptr<const Gather>;

/// Its CPU path is one generic lambda: `[]<class Real>(const Neighbours<Real>& input, const Run<Real>& run) { ... }`.
template <class CpuPath>
GatherPointer make_gather(Step::Shader shader, const Gather::Footprint& footprint, CpuPath cpu_path) {
  class LambdaGather final : public Gather {
   public:
    LambdaGather(Step::Shader glsl, const Footprint& reads, CpuPath cpu)
        : Gather(std::move(glsl), reads), cpu_path_(std::move(cpu)) {}
    void apply(const Neighbours<float>& input, const Run<float>& run) const override {
      vectorised([&] { cpu_path_(input, run); });
    }
    void apply(const Neighbours<double>& input, const Run<double>& run) const override { cpu_path_(input, run); }

   private:
    CpuPath cpu_path_;
  };
  return std::make_shared<LambdaGather>(std::move(shader), footprint, std::move(cpu_path));
}

}  // namespace gpuc::image

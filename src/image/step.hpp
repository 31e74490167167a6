#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/vectorise.hpp"
#include "image/colour.hpp"
#include "image/geometry.hpp"

namespace gpuc::image {

/// A run of pixels along one row, to be changed in place.
template <class Real>
struct Run {
  std::span<Rgba<Real>> pixels;
  std::span<const Rgba<Real>> second;  ///< See Plan::add_after_blur.
  Size position;                       ///< Of the first.
  Size picture_size;

  /// Replaces each pixel with `function(pixel)`.
  template <class Function>
  void map(const Function& function) const {
    for (Rgba<Real>& pixel : pixels) pixel = function(pixel);
  }

  /// Replaces each red, green and blue with `function(value)`.
  template <class Function>
  void map_colours(const Function& function) const {
    map([&](const Rgba<Real>& pixel) { return image::map_colours(pixel, function); });
  }
};

/// Something done to each pixel on its own. Neighbouring steps fuse into one kernel.
/// A step never changes, so programs and threads share it.
class Step {
 public:
  /// The GLSL side: a function of this name (see shaders/imgproc/step.glsl), the text that defines it, and its
  /// parameters.
  struct Shader {
    std::string function;
    std::string source;
    std::vector<float> parameters = {};
    /// Bulk data that many pictures share, such as another picture. See data_of() in step.glsl.
    std::shared_ptr<const std::vector<std::uint32_t>> data = {};
  };

  /// For a function defined in shaders/imgproc/FILE.glsl.
  static Shader shader_in(const std::string& file, std::string function, std::vector<float> parameters = {}) {
    return {std::move(function), "#include \"imgproc/" + file + ".glsl\"\n", std::move(parameters)};
  }

  /// What each channel of the result depends on.
  enum class Scope {
    Pixel,
    Channel,  ///< Only the same channel, and not the pixel's place. The CPU path can then use a table.
  };

  Step(Shader shader, Scope scope) : shader_(std::move(shader)), scope_(scope) {}
  virtual ~Step() = default;

  const Shader& shader() const { return shader_; }
  Scope scope() const { return scope_; }

  /// The CPU path, and the same in double for --verify.
  virtual void apply(const Run<float>& run) const = 0;
  virtual void apply(const Run<double>& run) const = 0;

 private:
  Shader shader_;
  Scope scope_;
};

using StepPointer = std::shared_ptr<const Step>;

/// Makes a step whose CPU path is one generic lambda: `[]<class Real>(const Run<Real>& run) { ... }`.
template <class CpuPath>
StepPointer make_step(Step::Shader shader, CpuPath cpu_path, Step::Scope scope = Step::Scope::Pixel) {
  class LambdaStep final : public Step {
   public:
    LambdaStep(Shader glsl, CpuPath cpu, Scope reach) : Step(std::move(glsl), reach), cpu_path_(std::move(cpu)) {}
    void apply(const Run<float>& run) const override {
      vectorised([&] { cpu_path_(run); });
    }
    void apply(const Run<double>& run) const override { cpu_path_(run); }

   private:
    CpuPath cpu_path_;
  };
  return std::make_shared<LambdaStep>(std::move(shader), std::move(cpu_path), scope);
}

/// For parameters that the shader reads as whole numbers, which floats would round. Negative ones wrap.
template <class Integer>
std::array<float, 2> as_words(const std::array<Integer, 2>& pair) {
  return {std::bit_cast<float>(static_cast<std::uint32_t>(pair[X])),
          std::bit_cast<float>(static_cast<std::uint32_t>(pair[Y]))};
}

/// Flattens numbers and triples into a step's parameters.
template <class... Values>
std::vector<float> parameters_of(const Values&... values) {
  std::vector<float> flat;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      flat.push_back(static_cast<float>(value));
    } else {
      for (const auto part : value) flat.push_back(static_cast<float>(part));
    }
  };
  (add(values), ...);
  return flat;
}

}  // namespace gpuc::image

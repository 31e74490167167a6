#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "image/parameter.hpp"
#include "image/plan.hpp"

namespace gpuc::image {

/// Something that imgproc can do to a picture. Each is a file image/operations/NAME.cpp that defines
/// `std::unique_ptr<Operation> make_NAME()`, where the build finds it.
class Operation {
 public:
  struct Traits {
    int order;                 ///< Operations apply from the lowest to the highest.
    bool colour_only = false;  ///< Its result depends on a pixel's colour alone, so a LUT can stand for it.
  };
  using ReadFile = std::function<std::string(const std::string& path)>;

  explicit Operation(Traits traits) : traits_(traits) {}
  virtual ~Operation() = default;

  const Traits& traits() const { return traits_; }
  virtual std::vector<Parameter*> parameters() = 0;

  /// Called once, when the parameters are final and before any picture is read.
  virtual void prepare(const ReadFile& /*read*/) {}

  /// The name of a parameter that is set and has no CPU path, if there is one.
  virtual std::optional<std::string> needs_vulkan() const { return std::nullopt; }

  /// Tells the others what they need to know, before any of them plans.
  virtual void declare(Plan::Facts& /*facts*/) const {}

  /// Adds its work for one picture, if it has any. Called from several threads at once.
  virtual void plan(Plan& plan) const = 0;

 private:
  Traits traits_;
};

/// One of each, in no particular order.
std::vector<std::unique_ptr<Operation>> make_operations();

}  // namespace gpuc::image

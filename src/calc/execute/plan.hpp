#pragma once

#include <map>

#include "calc/formula.hpp"

// Which steps of a formula go into one kernel, and which cells each kernel needs.

namespace gpuc::calc {

/// Stored cells that a kernel reads: those of an input, or the result of another kernel.
struct Leaf {
  /// What the byte for each cell holds, if there is one.
  enum class Flags { None, Mask, States };

  std::size_t step;
  View view;  ///< Of that step, in the kernel's cells.
  DType dtype;
  Flags flags = Flags::None;
  std::optional<Literal> marker = {};
};

/// How a kernel stores the cells of a step. Only the type and the flags count.
Leaf result_form(const Step& step);

/// A step with all the element-wise steps and views that lead to it. Every kernel starts with one, and then stores,
/// reduces or otherwise combines its cells.
struct Fused {
  std::vector<Step> steps;  ///< With no array operation among them. An InputIndex is that of a leaf.
  std::vector<Leaf> leaves;

  const Step& result() const { return steps.back(); }
};

/// Thread-safe, since it does not change.
class Plan {
 public:
  /// Which element-wise work is stored before an array operation reads it, in place of being fused into that.
  enum class Storing {
    None,
    Loops,  ///< For a driver that cuts loops short: that which has loops of its own.
    All,
  };

  Plan(Formula formula, Storing storing);

  const Formula& formula() const { return formula_; }
  const Step& operator[](std::size_t step) const { return formula_.steps[step]; }
  /// The steps after it are the stored copies.
  std::size_t result() const { return result_; }

  /// For the result, each array operation that it depends on, and their arguments.
  const std::map<std::size_t, Fused>& kernels() const { return kernels_; }
  const Fused& fused(std::size_t step) const { return kernels_.at(step); }

  /// How a step's cells are stored, as the leaf of some kernel.
  Leaf stored_form(std::size_t step) const;

  /// The least box that holds this one, and that the step can work out.
  Box enclosing(std::size_t step, Box box) const;
  /// The cells of an array operation's argument that a box of its result needs.
  Box source_of(std::size_t step, const Box& box, std::size_t argument = 0) const;

 private:
  void add_kernels(std::size_t step, Storing storing);

  Formula formula_;
  std::size_t result_;
  std::map<std::size_t, Fused> kernels_;
};

}  // namespace gpuc::calc

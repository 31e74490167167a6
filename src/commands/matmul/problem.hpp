#pragma once

#include "commands/matmul.hpp"
#include "matmul/shapes.hpp"

namespace gpuc {

/// A product of whole arrays of one operand type, with room for its result.
struct MatmulProblem {
  MatmulProblem(Array left, Array right)
      : a(std::move(left)),
        b(std::move(right)),
        shapes(a.shape(), b.shape()),
        c(matmul::sum_type(a.dtype()), shapes.result()) {}

  matmul::Product part(std::size_t index) { return shapes.part(index, a, b, c); }

  /// An operand that is a named buffer starts on the device. part() needs this first.
  void fetch_operands() {
    a = a.to_host();
    b = b.to_host();
  }

  Array a;
  Array b;
  matmul::Broadcast shapes;
  Array c;
  std::vector<ArrayInput> inputs;  ///< What their files held. Their arrays only describe them, and cannot be read.
  bool rounded = false;            ///< The arrays may have lost precision on the way in.
  bool logical = false;            ///< Both arrays were bool, so the result is to be.
};

/// Reads or generates the operands, and transposes and converts them as the options ask.
MatmulProblem open_problem(const MatmulOptions& options, Job& job);

}  // namespace gpuc

#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

/// Works a formula out on the CPU, a cell at a time. It is the reference for the kernel, and does the work where no
/// device has the types. One serves one thread.
class CpuEvaluator {
 public:
  struct Value {
    double real = 0;
    Integer whole = 0;
    State state = State::Data;
  };

  /// Reads the inputs of `count` cells.
  CpuEvaluator(const Formula& formula, std::size_t first, std::size_t count);

  /// Of one of those, from 0.
  Value evaluate(std::size_t cell);

  /// The largest finite magnitude on the way to the last result.
  double scale() const;

 private:
  Value apply(const Step::Application& application, Type type) const;

  const Formula& formula_;
  std::vector<std::vector<Value>> inputs_;
  std::vector<Value> values_;
};

}  // namespace gpuc::calc

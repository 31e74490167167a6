#pragma once

#include "calc/execute/backend.hpp"

namespace gpuc::calc {

/// Works out the cells of a domain whose tiles are on the host, one at a time. It is the reference for a kernel's
/// prologue. One serves one thread.
class CpuEvaluator {
 public:
  struct Value {
    double real = 0;
    Integer whole = 0;
    State state = State::Data;
  };

  /// The domain must outlive it.
  explicit CpuEvaluator(const Domain& domain);

  Value evaluate(std::size_t cell);

  /// The largest finite magnitude on the way to the last result.
  double scale() const;

 private:
  Value load(std::size_t leaf, std::size_t cell) const;
  Value apply(const Step::Application& application, Type type) const;

  const Domain& domain_;
  std::vector<std::vector<Tile::Axis>> axes_;  ///< Of each tile.
  std::vector<Value> values_;                  ///< Of each step.
};

/// One cell of a block on the host, which holds a step's results or the elements of an input.
CpuEvaluator::Value load_cell(const Block& block, std::size_t index, Leaf::Flags flags = Leaf::Flags::States);
void store_cell(const Block& block, std::size_t index, const CpuEvaluator::Value& value);

}  // namespace gpuc::calc

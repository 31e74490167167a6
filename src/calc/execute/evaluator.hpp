#pragma once

#include "calc/execute/tiling.hpp"

namespace gpuc::calc {

/// Works out any box of a formula's cells, within a memory budget.
///
/// A kernel asks for the boxes of its leaves, which are read or worked out in turn. Work that does not fit is cut into
/// pieces, and each piece gets an evaluator of its own, with a share of the memory and the threads. An evaluator keeps
/// what it has stored for as long as it lives, and sees what its parents have. One serves one thread at a time.
class Evaluator {
 public:
  /// Gives the cells of an array operation from elsewhere, on the host, or else nothing. Any thread may call it.
  using Supplier = std::function<std::optional<Block>(const Plan& plan, std::size_t step, const Box& box)>;

  /// With a supplier, every argument of an array operation is a stored copy, which it can supply too.
  Evaluator(const Processor& processor, const Formula& formula, const Watcher& watcher = {},
            const Supplier& supplier = {});

  const Plan& plan() const { return shared_->plan; }
  Backend& backend() const { return *backend_; }

  /// Makes the pieces as large as the memory allows, for timing.
  void prefer_large_pieces() { preferred_bytes_ = SIZE_MAX; }

  /// The cells of a step of Plan::kernels(), ready for a kernel.
  Domain domain(std::size_t step, const Box& box);
  /// The same, stored in row-major order from the start of a block.
  Block block(std::size_t step, const Box& box);
  /// Runs an epilogue on them, and gives its result on the host.
  Array run(const Epilogue& epilogue, std::size_t step, const Box& box);
  /// Keeps the inputs of some work in memory, as far as they fit.
  void hold_inputs(const Splitting& splitting);

  /// Gets a piece on any thread, and gives a second step. Those run one at a time, in the order of the pieces.
  using Work = std::function<std::function<void()>(Evaluator& own, const Box& piece)>;

  /// The shape of the pieces, as things stand.
  Shape largest_piece(const Splitting& splitting) const;
  /// First works out and keeps whatever many of the pieces would need again.
  Shape choose_pieces(const Splitting& splitting);
  void for_each_piece(const Splitting& splitting, const Shape& piece, const Work& work);
  void for_each_piece(const Splitting& splitting, const Work& work) {
    for_each_piece(splitting, choose_pieces(splitting), work);
  }

  Survey survey(const Splitting& splitting, const Box& box) const;

 private:
  struct Shared {
    Plan plan;
    Watcher watcher;
    Supplier supplier;
  };

  struct Held {
    std::size_t step;
    Box box;
    Block block;
  };

  Evaluator(const Evaluator& parent, std::size_t siblings);

  const Held* find(std::size_t step, const Box& box) const;
  Tile fetch(std::size_t step, const Box& wanted);
  bool hold_if_it_fits(std::size_t step, const std::vector<Box>& boxes);
  std::optional<std::size_t> worth_holding(const Survey& piece, const Survey& whole, double pieces,
                                           std::size_t below) const;

  void charge(std::size_t bytes);
  Block allocate(const Step& step, std::size_t cells);
  Block store(const Domain& domain);
  void paste(const Block& part, const Box& part_box, const Block& whole, const Box& whole_box);

  Block read(std::size_t step, const Box& box);
  Block compute(std::size_t step, const Box& box);
  Block compute_piece(std::size_t step, const Box& box);
  Block multiply(std::size_t step, const Box& box);
  Block select_by_radix(std::size_t step, const Box& box);

  std::shared_ptr<const Shared> shared_;
  const Evaluator* parent_ = nullptr;
  std::unique_ptr<Backend> backend_;
  std::size_t room_;  ///< The bytes that it may still allocate.
  std::size_t threads_;
  std::size_t preferred_bytes_;
  std::vector<Held> held_;
};

}  // namespace gpuc::calc

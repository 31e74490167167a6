#pragma once

#include <set>

#include "calc/execute/backend.hpp"

// How large a piece of some work can be, given the memory that it needs.

namespace gpuc::calc {

/// Of a step's stored cells, as they are allocated.
std::size_t block_bytes(const Leaf& form, std::size_t cells);

/// Adds up what some work would need, without doing it.
class Survey {
 public:
  /// Whether those cells of a step are in memory already.
  using IsHeld = std::function<bool(std::size_t step, const Box& box)>;

  Survey(const Plan& plan, IsHeld is_held) : plan_(plan), is_held_(std::move(is_held)) {}

  /// For a kernel that works out these cells.
  void add_domain(std::size_t step, const Box& box);
  /// For those cells stored.
  void add_block(std::size_t step, const Box& box);
  /// For what an array operation reads, to give these cells.
  void add_sources(std::size_t step, const Box& box);
  void add_buffer(std::size_t size);

  /// These leave out the work of the steps that split themselves.
  std::size_t bytes = 0;
  std::size_t largest_buffer = 0;
  std::size_t largest_domain = 0;
  /// These do not.
  std::size_t all_bytes = 0;
  std::map<std::size_t, std::vector<Box>> reads;  ///< The stored cells that are wanted, by step.

 private:
  void add_leaf(std::size_t step, const Box& box);

  const Plan& plan_;
  IsHeld is_held_;
  bool is_counting_ = true;
  std::set<std::size_t> counted_;  ///< The steps among `reads` that are in `bytes`.
};

/// Some work over a box, which may be cut into pieces.
struct Splitting {
  Box box;
  std::function<void(Survey&, const Box& piece)> survey;
  Shape grain = {};            ///< As a Step's.
  Shape least = {};            ///< The shortest that a piece may be along each axis. Empty for 1.
  bool is_contiguous = false;  ///< Each piece must be a run of cells in row-major order.
  bool is_serial = false;      ///< One piece at a time, and so they may as well be large.
  /// How many times too large a piece is, for some reason besides memory.
  std::function<double(const Shape& piece)> excess = {};
};

struct PieceSizes {
  std::size_t preferred;  ///< Bytes. A piece is larger only to keep its grain.
  std::size_t most;
  Backend::Limits limits;
};

/// The shape of the pieces. If even the least is too large, it is that.
Shape choose_piece(const Splitting& splitting, const PieceSizes& sizes,
                   const std::function<Survey(const Box&)>& survey);

}  // namespace gpuc::calc

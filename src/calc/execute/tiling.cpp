#include "calc/execute/tiling.hpp"

namespace gpuc::calc {
namespace {

constexpr std::size_t allocation_unit = 256;

double ratio(std::size_t amount, std::size_t limit) {
  return static_cast<double>(amount) / static_cast<double>(std::max<std::size_t>(limit, 1));
}

using Cost = std::function<double(const Shape&)>;

// Halves the piece until it costs at most 1, or each axis is down to its unit. An early axis goes first, since that
// keeps the reads long, unless a later one saves much more. Unless it must fit, it also stops once halving saves
// little.
void shrink(Shape& piece, const Shape& units, bool is_contiguous, bool must_fit, const Cost& cost_of) {
  for (double cost = cost_of(piece); cost > 1;) {
    std::vector<std::pair<Shape, double>> choices;
    double least_cost = cost;
    for (std::size_t axis = 0; axis < piece.size() && (choices.empty() || !is_contiguous); ++axis) {
      if (piece[axis] <= units[axis]) continue;
      Shape halved = piece;
      halved[axis] = round_up(ceil_div(piece[axis], 2), units[axis]);
      least_cost = std::min(least_cost, choices.emplace_back(halved, cost_of(halved)).second);
    }
    if (choices.empty() || (!must_fit && least_cost > 0.9 * cost)) return;
    const auto saves_enough = [&](const auto& choice) { return cost - choice.second >= (cost - least_cost) / 2; };
    const auto chosen = std::ranges::find_if(choices, saves_enough);
    std::tie(piece, cost) = chosen == choices.end() ? choices.front() : *chosen;
  }
}

}  // namespace

std::size_t block_bytes(const Leaf& form, std::size_t cells) {
  const std::size_t flags = form.flags == Leaf::Flags::None ? 0 : round_up(cells, allocation_unit);
  return round_up(round_up(cells, 4) * size_of(form.dtype), allocation_unit) + flags;
}

// NOLINTBEGIN(misc-no-recursion): a formula has a limited number of steps.
void Survey::add_domain(std::size_t step, const Box& box) {
  const Fused& fused = plan_.fused(step);
  // For the kernel's constants.
  add_buffer(round_up(16 * (fused.steps.size() + fused.leaves.size() * (1 + box.size())), allocation_unit));
  if (is_counting_) largest_domain = std::max(largest_domain, cell_count(box));
  for (const Leaf& leaf : fused.leaves) add_leaf(leaf.step, plan_.enclosing(leaf.step, leaf.view.source_of(box)));
}

void Survey::add_block(std::size_t step, const Box& box) {
  add_buffer(block_bytes(result_form(plan_[step]), cell_count(box)));
  add_domain(step, box);
}

void Survey::add_sources(std::size_t step, const Box& box) {
  const Step& own = plan_[step];
  if (own.as<Percentile>() && own.splits_itself)
    add_buffer(cell_count(box) * DigitCount::per_lane * sizeof(std::uint32_t));
  const bool splits_further = own.splits_itself && (own.as<Percentile>() || own.as<Product>());
  const bool was_counting = std::exchange(is_counting_, is_counting_ && !splits_further);
  for (std::size_t i = 0; i < (own.as<Product>() ? 2U : 1U); ++i) {
    const Box source = plan_.source_of(step, box, i);
    if (own.as<Product>() || own.as<Reshape>()) {
      add_block(own.argument(i), source);
    } else {
      add_domain(own.argument(i), source);
    }
  }
  is_counting_ = was_counting;
}

void Survey::add_leaf(std::size_t step, const Box& box) {
  if (is_held_(step, box)) return;
  std::vector<Box>& earlier = reads[step];
  if (std::ranges::any_of(earlier, [&](const Box& other) { return contains(other, box); }) &&
      (!is_counting_ || counted_.contains(step)))
    return;
  earlier.push_back(box);
  if (is_counting_) counted_.insert(step);
  add_buffer(block_bytes(plan_.stored_form(step), cell_count(box)));
  if (std::holds_alternative<InputIndex>(plan_[step].what)) return;
  const bool was_counting = std::exchange(is_counting_, is_counting_ && !plan_[step].splits_itself);
  add_sources(step, box);
  is_counting_ = was_counting;
}
// NOLINTEND(misc-no-recursion)

void Survey::add_buffer(std::size_t size) {
  all_bytes += size;
  if (!is_counting_) return;
  bytes += size;
  largest_buffer = std::max(largest_buffer, size);
}

Shape choose_piece(const Splitting& splitting, const PieceSizes& sizes,
                   const std::function<Survey(const Box&)>& survey) {
  const std::size_t rank = splitting.box.size();
  const Shape least = splitting.least.empty() ? Shape(rank, 1) : splitting.least;
  const auto survey_of = [&](const Shape& piece) { return survey(Pieces(splitting.box, piece)[0]); };
  // What no piece can do without is no reason to make them all tiny.
  const std::size_t unavoidable = survey_of(least).bytes;
  const auto cost_within = [&](std::size_t bytes) {
    return [&, bytes](const Shape& piece) {
      const Survey needs = survey_of(piece);
      const std::size_t spare = bytes - std::min(unavoidable, bytes / 2);
      return std::max({ratio(needs.bytes - std::min(needs.bytes, unavoidable), spare),
                       ratio(needs.largest_buffer, sizes.limits.block_bytes),
                       ratio(needs.largest_domain, sizes.limits.domain_cells),
                       splitting.excess ? splitting.excess(piece) : 0});
    };
  };

  Shape piece = shape_of(splitting.box);
  Shape grain = least;
  bool must_stay_whole = false;
  for (std::size_t axis = 0; axis < splitting.grain.size(); ++axis) {
    grain[axis] = must_stay_whole ? piece[axis] : std::max(splitting.grain[axis], least[axis]);
    must_stay_whole |= splitting.is_contiguous && std::min(grain[axis], piece[axis]) > 1;
  }
  shrink(piece, grain, splitting.is_contiguous, false, cost_within(std::min(sizes.preferred, sizes.most)));
  shrink(piece, least, splitting.is_contiguous, true, cost_within(sizes.most));
  return piece;
}

}  // namespace gpuc::calc

// An Evaluator's percentiles of long axes. Each pass over the values counts one more byte of their sort keys, so the
// values need neither be sorted nor all be in memory. Only the counts come to the host.

#include <numeric>

#include "calc/execute/cpu_evaluator.hpp"
#include "calc/execute/evaluator.hpp"
#include "calc/execute/ranks.hpp"

namespace gpuc::calc {
namespace {

// The search for the two values that one percentile lies between.
class Search {
 public:
  explicit Search(double percent) : percent_(percent) {}

  const std::array<std::uint64_t, 2>& prefixes() const { return keys_; }

  void narrow_down(std::span<const std::uint64_t> counts, unsigned digit) {
    if (digit == 0) start(counts);
    if (count_ == 0) return;
    const bool shares_counts = keys_[0] == keys_[1];
    for (std::size_t which = 0; which < 2; ++which) {
      const std::span<const std::uint64_t> own = counts.subspan(shares_counts ? 0 : 256 * which, 256);
      std::uint64_t byte = 0;
      for (; byte < 255 && skipped_.at(which) >= own[byte]; ++byte) skipped_.at(which) -= own[byte];
      keys_.at(which) |= byte << (56 - 8 * digit);
    }
  }

  double value(const Percentile& percentile, Type type) const {
    if (count_ == 0 || (has_nan_ && !percentile.skips_missing)) return NAN;
    return rank_.between(value_of_key(keys_[0], type), value_of_key(keys_[1], type), percentile.is_median);
  }

  State state(const Percentile& percentile, bool may_be_gap) const {
    const bool is_gap = percentile.skips_missing ? count_ == 0 && !has_overflow_ && may_be_gap : has_gap_;
    if (is_gap) return State::Gap;
    return has_overflow_ ? State::Overflow : State::Data;
  }

 private:
  void start(std::span<const std::uint64_t> counts) {
    count_ = std::reduce(counts.begin(), counts.begin() + 256);
    has_nan_ = counts[DigitCount::nans] > 0;
    has_overflow_ = counts[DigitCount::overflows] > 0;
    has_gap_ = counts[DigitCount::gaps] > 0;
    if (count_ == 0) return;
    rank_ = Rank::of(percent_, count_);
    skipped_ = {rank_.below, std::min(rank_.below + 1, count_ - 1)};
  }

  double percent_;
  std::size_t count_ = 0;
  bool has_nan_ = false;
  bool has_overflow_ = false;
  bool has_gap_ = false;
  Rank rank_;
  std::array<std::uint64_t, 2> keys_{};   // Their bytes so far.
  std::array<std::size_t, 2> skipped_{};  // How many of the keys with those bytes come before each.
};

Block results_of(const std::vector<Search>& searches, const Percentile& percentile, const Step& step) {
  Block block{Array(stored_dtype(step.type), {searches.size()})};
  if (step.stores_states()) block.flags = Array(DType::U8, {searches.size()});
  for (std::size_t i = 0; i < searches.size(); ++i)
    store_cell(block, i, {searches[i].value(percentile, step.type), 0, searches[i].state(percentile, step.may_be_gap)});
  return block;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): its argument is an earlier step.
Block Evaluator::select_by_radix(std::size_t step, const Box& box) {
  const Step& own = plan()[step];
  const Percentile percentile = own.as<Percentile>()->within(box);
  const auto lanes_of = [&](Box piece) {
    std::ranges::fill(std::span(piece).subspan(percentile.first_axis, percentile.axis_count), Range());
    return piece;
  };
  const auto count_bytes = [&](const Box& piece) {
    return cell_count(lanes_of(piece)) * DigitCount::per_lane * sizeof(std::uint32_t);
  };
  Splitting splitting{.box = plan().source_of(step, box), .grain = plan()[own.argument()].grain};
  splitting.survey = [&](Survey& needs, const Box& piece) {
    needs.add_domain(own.argument(), piece);
    needs.add_buffer(count_bytes(piece) + round_up(16 * cell_count(lanes_of(piece)), 256));
  };
  hold_inputs(splitting);
  const Shape shape = choose_pieces(splitting);

  std::vector<Search> searches;
  searches.reserve(cell_count(box));
  for (std::size_t lane = 0; lane < cell_count(box); ++lane)
    searches.emplace_back(percentile.percents[lane * percentile.percents.size() / cell_count(box)]);
  for (unsigned digit = 0; digit < size_of(stored_dtype(own.type)); ++digit) {
    std::vector<std::uint64_t> totals(searches.size() * DigitCount::per_lane);
    for_each_piece(splitting, shape, [&](Evaluator& part, const Box& piece) {
      std::vector<std::size_t> lanes;
      for_each_run(lanes_of(piece), box, [&](std::size_t, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) lanes.push_back(first + i);
      });
      DigitCount task{Lanes(shape_of(piece), percentile.first_axis, percentile.axis_count), {}, digit};
      for (const std::size_t lane : lanes) task.prefixes.push_back(searches[lane].prefixes());
      const Domain cells = part.domain(own.argument(), piece);
      part.charge(count_bytes(piece));
      const Block counts{part.backend_->allocate(DType::U32, lanes.size() * DigitCount::per_lane)};
      part.backend_->run(task, cells, counts);
      return [&totals, lanes, found = part.backend_->download(counts, lanes.size() * DigitCount::per_lane).values] {
        for (std::size_t i = 0; const std::uint32_t count : found.values<std::uint32_t>()) {
          totals[lanes[i / DigitCount::per_lane] * DigitCount::per_lane + i % DigitCount::per_lane] += count;
          ++i;
        }
      };
    });
    for (std::size_t lane = 0; lane < searches.size(); ++lane)
      searches[lane].narrow_down(std::span(totals).subspan(lane * DigitCount::per_lane, DigitCount::per_lane), digit);
  }

  const Block results = results_of(searches, percentile, own);
  charge(block_bytes(plan().stored_form(step), searches.size()));
  return {backend_->load(results.values, 1),
          results.flags ? std::optional(backend_->load(*results.flags, 1)) : std::nullopt};
}

}  // namespace gpuc::calc

#include "calc/top.hpp"

#include <cmath>

#include "base/fail.hpp"

namespace gpuc::calc {
namespace {

struct Candidate {
  long double value;
  std::size_t index;

  bool operator<(const Candidate& other) const {
    return value != other.value ? value > other.value : index < other.index;
  }
};

// For each row of a piece.
using Candidates = std::vector<std::vector<Candidate>>;

void keep_best(std::vector<Candidate>& candidates, std::size_t count) {
  if (candidates.size() <= count) return;
  std::ranges::nth_element(candidates, candidates.begin() + narrow<std::ptrdiff_t>(count), std::less());
  candidates.resize(count);
}

// The same as in shaders/calc/top.glsl.
struct DeviceCandidate {
  std::array<std::uint32_t, 2> words;
  std::uint32_t column;
  std::uint32_t padding;

  long double value(Type type) const {
    if (type == Type::F64) return std::bit_cast<double>(words);
    return type == Type::F32 ? static_cast<long double>(std::bit_cast<float>(words[0]))
                             : std::bit_cast<std::int32_t>(words[0]);
  }
};

// A workgroup goes round once for each value that it keeps, so these bound its loops.
constexpr std::size_t most_on_device = 128;
constexpr std::size_t widest_piece = 16384;

std::size_t rows_of(const Shape& shape) { return element_count(shape) / shape.back(); }

Epilogue selecting(std::size_t count) {
  const auto launch = [count](const Shape& cells) {
    return Launch{.groups = rows_of(cells),
                  .push = std::array{narrow<std::uint32_t>(cells.back()), narrow<std::uint32_t>(count)}};
  };
  return {.shader = "top",
          .result_bytes = [count](const Shape& cells) { return rows_of(cells) * count * sizeof(DeviceCandidate); },
          .launch = launch,
          .by_quads = false};
}

Candidates candidates_on_device(Evaluator& evaluator, const Box& piece, std::size_t count) {
  const std::size_t result = evaluator.plan().result();
  const Array found = evaluator.run(selecting(count), result, piece);
  Candidates rows(rows_of(shape_of(piece)));
  for (std::size_t i = 0; const DeviceCandidate& one : view_as<DeviceCandidate>(found.bytes())) {
    if (one.column != UINT32_MAX)
      rows[i / count].push_back({one.value(evaluator.plan()[result].type), piece.back().first + one.column});
    ++i;
  }
  return rows;
}

Candidates candidates_on_host(Evaluator& evaluator, const Box& piece, std::size_t count) {
  const Block block = evaluator.block(evaluator.plan().result(), piece);
  const std::vector<long double> values = Cells(evaluator.backend().download(block, cell_count(piece))).numbers();
  const std::size_t columns = piece.back().count;
  Candidates rows(values.size() / columns);
  std::vector<Candidate> row;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) row.push_back({values[i], piece.back().first + i % columns});
    if ((i + 1) % columns != 0) continue;
    keep_best(row, count);
    rows[i / columns] = row;
    row.clear();
  }
  return rows;
}

}  // namespace

void find_top(const Processor& processor, const Formula& formula, std::size_t count, const Watcher& watcher,
              const std::function<void(std::span<const TopEntry>)>& take) {
  const Step& result = formula.result();
  const Shape& shape = result.shape;
  if (shape.empty()) fail("--top needs an axis to rank along, but the result is a scalar");
  if (element_count(shape) == 0) return;
  count = std::min(count, shape.back());
  // In a short row there is little for the device to leave out.
  const bool on_device = processor && result.type != Type::Long && !result.may_overflow && count <= most_on_device &&
                         shape.back() >= std::max<std::size_t>(8 * count, 64);

  Evaluator evaluator(processor, formula, watcher);
  const Epilogue epilogue = selecting(count);
  Splitting splitting = runs_of_result(evaluator.plan(), on_device ? &epilogue : nullptr);
  splitting.is_contiguous = false;
  splitting.excess = [&](const Shape& piece) {
    // The rows must come in order, so only the first of the axes that a piece spans can be cut.
    const auto spanned = std::find_if(piece.begin(), piece.end() - 1, [](std::size_t length) { return length > 1; });
    const auto next = std::min(spanned + 1, piece.end() - 1);
    const bool is_in_order = std::equal(next, piece.end() - 1, shape.begin() + (next - piece.begin()));
    if (!is_in_order) return std::numeric_limits<double>::max();
    return on_device ? static_cast<double>(piece.back()) / widest_piece : 0;
  };

  Candidates best;
  std::size_t row = 0;
  evaluator.for_each_piece(splitting, [&](Evaluator& own, const Box& piece) {
    Candidates found = on_device ? candidates_on_device(own, piece, count) : candidates_on_host(own, piece, count);
    if (watcher.on_work) watcher.on_work(cell_count(piece));
    return [&, found = std::move(found), is_last = piece.back().last() + 1 == shape.back()] {
      best.resize(found.size());
      for (std::size_t i = 0; i < found.size(); ++i) {
        best[i].insert(best[i].end(), found[i].begin(), found[i].end());
        if (is_last || best[i].size() > 2 * count) keep_best(best[i], count);
      }
      if (!is_last) return;
      std::vector<TopEntry> entries;
      for (std::vector<Candidate>& candidates : std::exchange(best, {})) {
        std::ranges::sort(candidates, std::less());
        for (std::size_t rank = 1; const Candidate& one : candidates)
          entries.push_back({row, rank++, one.index, one.value});
        ++row;
      }
      take(entries);
    };
  });
}

}  // namespace gpuc::calc

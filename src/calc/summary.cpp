#include "calc/summary.hpp"

#include <cmath>

namespace gpuc::calc {
namespace {

constexpr std::size_t group_cells = 4096;

// The same as in shaders/calc/main.glsl.
template <class Real>
struct Partial {
  Real count, low, high, sum, dropped, squares;
};

// By the rule of Chan, Golub and LeVeque for joining two samples.
template <class Real>
void merge(Partial<long double>& all, ByteView partials) {
  for (const Partial<Real>& part : view_as<Partial<Real>>(partials)) {
    if (part.count == 0) continue;
    const long double sum = static_cast<long double>(part.sum) + part.dropped;
    const long double gap = all.count == 0 ? 0 : all.sum / all.count - sum / part.count;
    all.squares += part.squares + gap * gap * all.count * part.count / (all.count + part.count);
    all.low = all.count == 0 ? part.low : std::min<long double>(all.low, part.low);
    all.high = all.count == 0 ? part.high : std::max<long double>(all.high, part.high);
    all.count += part.count;
    all.sum += sum;
  }
}

}  // namespace

Ending summarising(const Context& gpu) {
  const std::size_t bytes = wide_type(gpu) == DType::F64 ? sizeof(Partial<double>) : sizeof(Partial<float>);
  return {{{"SUMMARISES"}},
          Bytes(4),
          [bytes](std::size_t cells) { return ceil_div(cells, group_cells) * bytes; },
          group_cells};
}

Statistics summarise(const Context& gpu, const Formula& formula, const Watcher& watcher) {
  Partial<long double> all{};
  Evaluator(gpu, formula, summarising(gpu), watcher).run([&](ByteView partials, std::size_t /*cells*/) {
    wide_type(gpu) == DType::F64 ? merge<double>(all, partials) : merge<float>(all, partials);
  });
  if (all.count == 0) return {0, NAN, NAN, 0, NAN, NAN};
  return {static_cast<std::size_t>(all.count),
          static_cast<double>(all.low),
          static_cast<double>(all.high),
          static_cast<double>(all.sum),
          static_cast<double>(all.sum / all.count),
          all.low == all.high ? 0 : static_cast<double>(std::sqrt(std::max(all.squares, 0.0L) / all.count))};
}

Histogram histogram(const Context& gpu, const Formula& formula, std::size_t bins, std::array<double, 2> range,
                    const Watcher& watcher) {
  if (range[0] == range[1]) range = {range[0] - 0.5, range[1] + 0.5};
  Histogram result{std::vector(bins + 1, range[1]), std::vector<std::size_t>(bins)};
  for (std::size_t i = 0; i < bins; ++i)
    result.edges[i] = range[0] + static_cast<double>(i) * ((range[1] - range[0]) / static_cast<double>(bins));
  const Ending counting{.defines = {{"COUNTS"}},
                        .settings = packed(result.edges, wide_type(gpu)),
                        .result_bytes = [bins](std::size_t) { return bins * sizeof(std::uint32_t); },
                        .starts_from_zeros = true};
  Evaluator(gpu, formula, counting, watcher).run([&](ByteView counts, std::size_t /*cells*/) {
    for (std::size_t i = 0; i < bins; ++i) result.counts[i] += view_as<std::uint32_t>(counts)[i];
  });
  return result;
}

}  // namespace gpuc::calc

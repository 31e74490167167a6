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

// A long double has the range for the square of any double.
using Total = Partial<long double>;

// By the rule of Chan, Golub and LeVeque for joining two samples.
template <class Real>
void merge(Total& all, const Partial<Real>& part) {
  if (part.count == 0) return;
  const long double sum = static_cast<long double>(part.sum) + part.dropped;
  const long double gap = all.count == 0 ? 0 : all.sum / all.count - sum / part.count;
  all.squares += part.squares + gap * gap * all.count * part.count / (all.count + part.count);
  all.low = all.count == 0 ? part.low : std::min<long double>(all.low, part.low);
  all.high = all.count == 0 ? part.high : std::max<long double>(all.high, part.high);
  all.count += part.count;
  all.sum += sum;
}

Total total_on_device(const Context& gpu, const Formula& formula, double scale, const Watcher& watcher) {
  Total all{};
  const auto merge_all = [&](auto partials) {
    for (const auto& part : partials) merge(all, part);
  };
  Evaluator(gpu, formula, summarising(gpu, scale), watcher).run([&](ByteView bytes) {
    wide_type(gpu) == DType::F64 ? merge_all(view_as<Partial<double>>(bytes))
                                 : merge_all(view_as<Partial<float>>(bytes));
  });
  return all;
}

// The first pass finds how large the values are. If their squares left the device's range, a second scales them.
Total scaled_total_on_device(const Context& gpu, const Formula& formula, const Watcher& watcher) {
  Total all = total_on_device(gpu, formula, 1, watcher);
  const long double largest = std::max(std::abs(all.low), std::abs(all.high));
  const bool has_f64 = wide_type(gpu) == DType::F64;
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  if (std::abs(exponent) <= (has_f64 ? 400 : 30)) return all;
  const int limit = has_f64 ? 1000 : 120;
  const double scale = std::ldexp(1.0, -std::clamp(exponent, -limit, limit));
  const Total scaled = total_on_device(gpu, formula, scale, {.stop = watcher.stop});
  all.sum = scaled.sum / scale;
  all.squares = scaled.squares / scale / scale;
  return all;
}

Total total_on_host(const Processor& processor, const Formula& formula, const Watcher& watcher) {
  const bool is_exact = is_whole(formula.result().type);
  Total all{};
  Integer exact_sum = 0;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) -> std::function<void()> {
    std::vector<long double> values = cells.numbers();
    std::erase_if(values, [](long double value) { return !std::isfinite(value); });
    if (values.empty()) return [] {};
    Total part{static_cast<long double>(values.size()), std::ranges::min(values), std::ranges::max(values), 0, 0, 0};
    Integer whole_sum = 0;
    long double distances = 0;
    for (const long double value : values) {
      part.sum += value;
      distances += value - values[0];
      if (is_exact) whole_sum += static_cast<Integer>(value);
    }
    for (const long double value : values) part.squares += std::pow(value - values[0] - distances / part.count, 2);
    return [&, part, whole_sum] {
      merge(all, part);
      exact_sum += whole_sum;
    };
  });
  if (is_exact) all.sum = static_cast<long double>(exact_sum);
  return all;
}

void count_on_host(const Processor& processor, const Formula& formula, Histogram& bins, const Watcher& watcher) {
  const std::vector<double>& edges = bins.edges;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) {
    std::vector<std::size_t> counts(bins.counts.size());
    for (const long double exact : cells.numbers()) {
      const auto value = static_cast<double>(exact);  // As the extremes were, to become edges.
      if (std::isnan(value) || value < edges.front() || value > edges.back()) continue;
      ++counts[narrow<std::size_t>(std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1)];
    }
    return [&bins, counts] { std::ranges::transform(bins.counts, counts, bins.counts.begin(), std::plus()); };
  });
}

bool rises_strictly(const std::vector<double>& edges) {
  return std::ranges::adjacent_find(edges, std::not_fn(std::less())) == edges.end();
}

// As in NumPy, they have the type of the values, so that 0.7 in f32 is on the edge 0.7.
std::vector<double> edges_of(std::array<double, 2> range, std::size_t bins, Type type) {
  if (range[0] == range[1]) range = {range[0] - 0.5, range[1] + 0.5};
  std::vector edges(bins + 1, range[1]);
  const double half_step = (range[1] / 2 - range[0] / 2) / static_cast<double>(bins);  // A whole one may overflow.
  for (std::size_t i = 0; i < bins; ++i) edges[i] = 2 * (range[0] / 2 + static_cast<double>(i) * half_step);
  edges[0] = range[0];
  if (!rises_strictly(edges))
    fail("from {} to {} is too narrow for {} bins in f64; subtract an offset", range[0], range[1], bins);
  if (type != Type::F32) return edges;
  std::vector<double> narrow_edges;
  narrow_edges.reserve(edges.size());
  for (const double edge : edges) narrow_edges.push_back(static_cast<float>(edge));
  return rises_strictly(narrow_edges) && std::isfinite(narrow_edges.back() - narrow_edges.front()) ? narrow_edges
                                                                                                   : edges;
}

}  // namespace

std::optional<Formula> with_float_result(const Processor& processor, const Formula& formula) {
  const Step& result = formula.result();
  if (!processor || result.may_overflow) return std::nullopt;
  if (!is_whole(result.type)) return formula;
  if (result.bounds.magnitude() <= Integer{1} << 24) return formula.converted_to(Type::F32);
  const bool is_exact = wide_type(*processor) == DType::F64 && result.bounds.magnitude() <= Integer{1} << 53;
  return is_exact ? std::optional(formula.converted_to(Type::F64)) : std::nullopt;
}

Epilogue summarising(const Context& gpu, double scale) {
  const std::size_t bytes = wide_type(gpu) == DType::F64 ? sizeof(Partial<double>) : sizeof(Partial<float>);
  return {{{"SUMMARISES"}},
          packed(std::array{scale}, wide_type(gpu)),
          [bytes](std::size_t cells) { return ceil_div(cells, group_cells) * bytes; },
          group_cells};
}

Statistics summarise(const Processor& processor, const Formula& formula, const Watcher& watcher) {
  const std::optional<Formula> in_floats = with_float_result(processor, formula);
  const Total all =
      in_floats ? scaled_total_on_device(*processor, *in_floats, watcher) : total_on_host(processor, formula, watcher);
  if (all.count == 0) return {0, NAN, NAN, 0, NAN, NAN};
  return {static_cast<std::size_t>(all.count),
          all.low,
          all.high,
          all.sum,
          static_cast<double>(all.sum / all.count),
          all.low == all.high ? 0 : static_cast<double>(std::sqrt(std::max(all.squares, 0.0L) / all.count))};
}

Histogram histogram(const Processor& processor, const Formula& formula, std::size_t bins, std::array<double, 2> range,
                    const Watcher& watcher) {
  Histogram result{edges_of(range, bins, formula.result().type), std::vector<std::size_t>(bins)};
  const std::optional<Formula> in_floats = with_float_result(processor, formula);
  // Edges in f32 would put some values in the wrong bin.
  if (!in_floats || wide_type(*processor) != DType::F64 || !std::isfinite(range[1] - range[0])) {
    count_on_host(processor, formula, result, watcher);
    return result;
  }
  const Epilogue counting{.defines = {{"COUNTS"}},
                          .settings = packed(result.edges, DType::F64),
                          .result_bytes = [bins](std::size_t) { return bins * sizeof(std::uint32_t); },
                          .starts_from_zeros = true};
  Evaluator(*processor, *in_floats, counting, watcher).run([&](ByteView counts) {
    for (std::size_t i = 0; i < bins; ++i) result.counts[i] += view_as<std::uint32_t>(counts)[i];
  });
  return result;
}

void paint(const Processor& processor, const Formula& formula, const ColourMap& map, std::array<double, 2> range,
           const Watcher& watcher, const std::function<void(ByteView)>& take) {
  Bytes colours;
  for (int level = 0; level < 256; ++level) {
    append(colours, map.at(level / 255.0));
    colours.push_back(255);
  }
  if (const std::optional<Formula> in_floats = with_float_result(processor, formula)) {
    append(colours, packed(range, wide_type(*processor)));
    const Epilogue painting{{{"PAINTS"}}, colours, [](std::size_t cells) { return 4 * cells; }};
    return Evaluator(*processor, *in_floats, painting, watcher).run(take);
  }
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) {
    Bytes rgba(4 * cells.size());
    for (std::size_t i = 0; const long double value : cells.numbers()) {
      const long double level = range[0] == range[1] ? 0 : (value - range[0]) / (range[1] - range[0]) * 256;
      if (!std::isnan(value))
        std::copy_n(&colours[4 * static_cast<std::size_t>(std::clamp(level, 0.0L, 255.0L))], 4, &rgba[4 * i]);
      ++i;
    }
    return [&take, rgba = std::move(rgba)] { take(rgba); };
  });
}

}  // namespace gpuc::calc

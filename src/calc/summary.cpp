#include "calc/summary.hpp"

#include <cmath>

#include "array/element.hpp"
#include "array/gaps.hpp"
#include "base/fail.hpp"
#include "calc/execute/device_kernels.hpp"

namespace gpuc::calc {
namespace {

constexpr std::size_t group_cells = 4096;

// f64 if the device has it: the type of sums, ranges and bins.
DType wide_type(const Context& gpu) { return gpu.info().fp64 ? DType::F64 : DType::F32; }

// As the shader's `wide`.
Bytes packed(std::span<const double> numbers, DType type) {
  if (type == DType::F64) return to_bytes(bytes_of(numbers));
  std::vector<float> narrowed(numbers.size());
  std::ranges::transform(numbers, narrowed.begin(), [](double number) { return static_cast<float>(number); });
  return to_bytes(bytes_of(std::span(narrowed)));
}

Launch launch_over_cells(const Shape& cells) { return launch_by_quads(cells); }

// The same as in shaders/calc/cells.glsl.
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
  for_each_chunk(gpu, formula, summarising(gpu, scale), watcher, [&](ByteView bytes) {
    if (wide_type(gpu) == DType::F64) {
      merge_all(view_as<Partial<double>>(bytes));
    } else {
      merge_all(view_as<Partial<float>>(bytes));
    }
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

// Finite values, with their exact sum if they are whole.
struct HostTotal {
  HostTotal() = default;

  HostTotal(std::span<const long double> values, bool are_whole) {
    if (values.empty()) return;
    total = {static_cast<long double>(values.size()), std::ranges::min(values), std::ranges::max(values), 0, 0, 0};
    long double distances = 0;
    for (const long double value : values) {
      total.sum += value;
      distances += value - values[0];
      if (are_whole) whole_sum += static_cast<Integer>(value);
    }
    const long double mean_distance = distances / total.count;
    for (const long double value : values) {
      const long double distance = value - values[0] - mean_distance;
      total.squares += distance * distance;
    }
  }

  void add(const HostTotal& other) {
    merge(total, other.total);
    whole_sum += other.whole_sum;
  }

  Total result(bool are_whole) const {
    Total all = total;
    if (are_whole) all.sum = static_cast<long double>(whole_sum);
    return all;
  }

  Total total{};
  Integer whole_sum = 0;
};

Total total_on_host(const Processor& processor, const Formula& formula, const Watcher& watcher) {
  const bool are_whole = is_whole(formula.result().type);
  HostTotal all;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) {
    std::vector<long double> values = cells.numbers();
    std::erase_if(values, [](long double value) { return !std::isfinite(value); });
    return [&all, part = HostTotal(values, are_whole)] { all.add(part); };
  });
  return all.result(are_whole);
}

Statistics statistics_of(const Total& all) {
  if (all.count == 0) return {0, NAN, NAN, 0, NAN, NAN};
  return {static_cast<std::size_t>(all.count),
          all.low,
          all.high,
          all.sum,
          static_cast<double>(all.sum / all.count),
          all.low == all.high ? 0 : static_cast<double>(std::sqrt(std::max(all.squares, 0.0L) / all.count))};
}

// The finite values of a run of cells, by their zones. A zone that has none is there too.
std::map<Integer, std::vector<long double>> values_by_zone(const Cells& cells, const AnnotatedArray& zones) {
  const ArrayInfo& info = zones.info();
  const Array labels(info.dtype, {cells.size()});
  zones.values().read(cells.first(), labels.bytes());
  const Bytes valid = find_gaps(info, cells.first(), labels.bytes());
  const std::vector<long double> values = cells.numbers();
  std::map<Integer, std::vector<long double>> found;
  with_element(info.dtype, [&]<class Element>(Element) {
    auto zone = found.end();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto label = static_cast<long double>(number_of(view_as<Element>(labels.bytes())[i]));
      if (valid[i] == 0 || std::isnan(label)) continue;
      if (zone == found.end() || static_cast<long double>(zone->first) != label) {
        if (label != std::trunc(label) || label < -0x1p63L || label >= 0x1p64L)
          fail("a zone is {}, but zones must be whole numbers", static_cast<double>(label));
        zone = found.try_emplace(static_cast<Integer>(label)).first;
      }
      if (std::isfinite(values[i])) zone->second.push_back(values[i]);
    }
  });
  return found;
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
  return {"cells",
          {{"SUMMARISES"}},
          packed(std::array{scale}, wide_type(gpu)),
          [bytes](const Shape& cells) { return ceil_div(element_count(cells), group_cells) * bytes; },
          [](const Shape& cells) { return launch_by_quads(cells, group_cells); }};
}

Statistics summarise(const Processor& processor, const Formula& formula, const Watcher& watcher) {
  const std::optional<Formula> in_floats = with_float_result(processor, formula);
  return statistics_of(in_floats ? scaled_total_on_device(*processor, *in_floats, watcher)
                                 : total_on_host(processor, formula, watcher));
}

std::map<Integer, Statistics> summarise_zones(const Processor& processor, const Formula& formula,
                                              const AnnotatedArray& zones, const Watcher& watcher) {
  const bool are_whole = is_whole(formula.result().type);
  std::map<Integer, HostTotal> totals;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) {
    std::map<Integer, HostTotal> parts;
    for (const auto& [zone, values] : values_by_zone(cells, zones)) parts[zone] = HostTotal(values, are_whole);
    return [&totals, parts = std::move(parts)] {
      for (const auto& [zone, part] : parts) totals[zone].add(part);
      if (totals.size() > max_zones) fail("there are more than {} zones", max_zones);
    };
  });
  std::map<Integer, Statistics> statistics;
  for (const auto& [zone, total] : totals) statistics[zone] = statistics_of(total.result(are_whole));
  return statistics;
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
  const Epilogue counting{.shader = "cells",
                          .defines = {{"COUNTS"}},
                          .settings = packed(result.edges, DType::F64),
                          .result_bytes = [bins](const Shape&) { return bins * sizeof(std::uint32_t); },
                          .launch = launch_over_cells,
                          .starts_from_zeros = true};
  for_each_chunk(*processor, *in_floats, counting, watcher, [&](ByteView counts) {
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
    const auto bytes = [](const Shape& cells) { return 4 * element_count(cells); };
    return for_each_chunk(*processor, *in_floats, {"cells", {{"PAINTS"}}, colours, bytes, launch_over_cells}, watcher,
                          take);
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

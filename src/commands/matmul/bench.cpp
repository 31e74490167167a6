#include "commands/matmul/bench.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "commands/json.hpp"
#include "commands/matmul/tuning.hpp"
#include "formats/convert.hpp"
#include "matmul/bench.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

using matmul::Dims;
using matmul::KernelEntry;
using matmul::Measurement;

// Leaves room within the promised minute for making the operands and for compiling.
constexpr double budget_ms = 36000;

struct Skipped {
  std::string_view kernel;
  std::string reason;
};

struct Report {
  double gflops(const Measurement& result) const { return dims.flops() / result.median_ms / 1e6; }

  std::string device;
  Dims dims;
  DType type;
  std::vector<Measurement> results = {};  // In the order of the ladder, with the CPU last.
  std::size_t chosen = 0;
  std::vector<Skipped> skipped = {};
};

std::string as_json(Report report) {
  const auto chosen = report.results.begin() + static_cast<std::ptrdiff_t>(report.chosen);
  std::rotate(report.results.begin(), chosen, chosen + 1);
  Json json{
      {"device", report.device},       {"m", report.dims.m},       {"n", report.dims.n},      {"k", report.dims.k},
      {"dtype", name_of(report.type)}, {"results", Json::array()}, {"skipped", Json::array()}};
  for (const Measurement& result : report.results) {
    Json row{{"kernel", result.kernel},      {"median_ms", result.median_ms}, {"gflops", report.gflops(result)},
             {"total_ms", result.total_ms},  {"rel_error", result.rel_error}, {"repeats", result.repeats},
             {"dtype", name_of(result.type)}};
    if (result.timed != report.dims)
      row["scaled_from"] = {{"m", result.timed.m}, {"n", result.timed.n}, {"k", result.timed.k}};
    json["results"].push_back(row);
  }
  for (const auto& [kernel, reason] : report.skipped)
    json["skipped"].push_back({{"kernel", kernel}, {"reason", reason}});
  return json_line(json);
}

std::string bar(double share) {
  constexpr double width = 20;
  return std::string(static_cast<std::size_t>(std::max(1.0, std::round(share * width))), '#');
}

std::string speed_up(const Measurement& result, const Measurement& baseline) {
  const double times = baseline.median_ms / result.median_ms;
  return fmt::format("{:.{}f}x", times, times < 1 ? 2 : 1);
}

std::string as_text(const Report& report) {
  const std::vector<Measurement>& results = report.results;
  const bool ladder = results.size() > 2;
  const double best_ms = std::ranges::min(results, {}, &Measurement::median_ms).median_ms;
  Table table({Table::Align::Left, Table::Align::Right, Table::Align::Right, Table::Align::Right, Table::Align::Right,
               Table::Align::Right, Table::Align::Right, Table::Align::Left});
  const auto add = [&](std::vector<std::string> row, const std::string& over_naive, const std::string& last) {
    row.insert(row.end(), {ladder ? over_naive : "", last});
    table.add(std::move(row));
  };
  add({"kernel", "ms", "with transfers", "GFLOP/s", "error", "over CPU"}, "over naive", "");
  std::string notes = ladder ? "* the default for this product\n" : "";
  for (const Measurement& result : results) {
    const bool marked = ladder && &result == &results[report.chosen];
    add({result.kernel + (marked ? " *" : ""), fmt::format("{:.3f}", result.median_ms),
         fmt::format("{:.3f}", result.total_ms), fmt::format("{:.1f}", report.gflops(result)),
         fmt::format("{:.1e}", result.rel_error), speed_up(result, results.back())},
        speed_up(result, results.front()), bar(best_ms / result.median_ms));
    if (result.type != report.type)
      notes += fmt::format("{}: on operands rounded to {}\n", result.kernel, name_of(result.type));
    if (result.timed == report.dims) continue;
    notes += fmt::format("{0}: skipped the full size as too slow; times are scaled from {1}x{3} @ {3}x{2}\n",
                         result.kernel, result.timed.m, result.timed.n, result.timed.k);
  }
  for (const auto& [kernel, reason] : report.skipped) notes += fmt::format("{}: skipped, because {}\n", kernel, reason);
  return fmt::format("{0}x{2} @ {2}x{1} {3} on {4}\n{5}{6}", report.dims.m, report.dims.n, report.dims.k,
                     name_of(report.type), report.device, table.render(), notes);
}

std::string why_not_rounded(const matmul::Product& product, DType type) {
  try {
    convert(product.a, product.type, {product.dims.m, product.dims.k}, type);
    convert(product.b, product.type, {product.dims.k, product.dims.n}, type);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

void list_matmul_kernels(Job& job) {
  Table table;
  Json list = Json::array();
  for (const KernelEntry& kernel : matmul::kernels()) {
    table.add({std::string(kernel.name), std::string(kernel.summary)});
    Json types = Json::array();
    for (const auto& [name, type] : matmul::named_types) {
      if (kernel.takes(type)) types.push_back(name);
    }
    list.push_back({{"name", kernel.name}, {"summary", kernel.summary}, {"dtypes", types}});
  }
  job.print(job.options.json ? json_line({{"kernels", list}}) : table.render());
}

void bench_matmul(const matmul::Product& product, const KernelEntry& chosen, bool whole_ladder, Job& job) {
  const Context gpu = job.gpu();
  Report report{gpu.info().name, product.dims, product.type};
  std::vector<matmul::Contender> contenders;
  for (const KernelEntry& kernel : matmul::kernels()) {
    // `dot` is no rung, and takes minutes over a product that is not its kind.
    if (&kernel != &chosen && (!whole_ladder || kernel.grain == matmul::Grain::Lanes)) continue;
    const DType type = kernel.type_for(product.type);
    std::string reason = kernel.why_unavailable(gpu.info(), type);
    if (reason.empty() && type != product.type) reason = why_not_rounded(product, type);
    if (&kernel == &chosen) {
      report.chosen = contenders.size();
    } else if (!reason.empty()) {
      report.skipped.push_back({kernel.name, std::move(reason)});
      continue;
    }
    contenders.push_back({&kernel, type, stored_tiling(kernel, type, product.dims, job)});
  }
  report.results = matmul::bench(gpu, contenders, product, budget_ms, job.call.stop);
  job.print(job.options.json ? as_json(report) : as_text(report));
}

}  // namespace gpuc

#include "commands/matmul/bench.hpp"

#include <algorithm>
#include <cmath>

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "commands/matmul/tuning.hpp"
#include "matmul/bench.hpp"
#include "runtime/json.hpp"
#include "term/progress.hpp"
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

// Twelve columns, drawn in eighths.
std::string bar(double share) {
  constexpr std::array blocks{"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  std::string text;
  for (long left = std::clamp(std::lround(share * 96), 1L, 96L); left > 0; left -= 8) {
    text += blocks.at(static_cast<std::size_t>(std::min(left, 8L) - 1));
  }
  return text;
}

// At least three significant digits, and no exponent.
std::string figure(double value) {
  const int decimals = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 4));
}

std::string as_text(const Report& report) {
  const std::vector<Measurement>& results = report.results;
  const bool ladder = results.size() > 2;
  const double best_ms =
      std::ranges::min(std::span(results).first(results.size() - 1), {}, &Measurement::median_ms).median_ms;
  using enum Table::Align;
  Table table({Left, Right, Right, Right, Right, Right, Right});
  const auto add = [&](std::vector<std::string> row, const std::string& over_naive, const std::string& drawn) {
    if (ladder) row.insert(row.end(), {over_naive, drawn});
    table.add(std::move(row));
  };
  add({"kernel", "ms", "total ms", "GFLOP/s", "error", "x CPU"}, "x naive", "");
  std::string notes = ladder ? "* the default for this product\n" : "";
  for (const Measurement& result : results) {
    const bool marked = ladder && &result == &results[report.chosen];
    add({result.kernel + (marked ? " *" : ""), figure(result.median_ms), figure(result.total_ms),
         figure(report.gflops(result)), fmt::format("{:.1e}", result.rel_error),
         figure(results.back().median_ms / result.median_ms)},
        figure(results.front().median_ms / result.median_ms),
        &result == &results.back() ? "" : bar(best_ms / result.median_ms));
    if (result.type != report.type)
      notes += fmt::format("{}: on operands rounded to {}\n", result.kernel, name_of(result.type));
    if (result.timed == report.dims) continue;
    notes += fmt::format("{0}: skipped the full size as too slow; scaled from {1}x{3} @ {3}x{2}\n", result.kernel,
                         result.timed.m, result.timed.n, result.timed.k);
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
    // `dot` is no rung of the ladder.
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
  std::optional<Progress> progress(std::in_place, job.log, "kernels", contenders.size() + 1);
  report.results = matmul::bench(gpu, contenders, product, budget_ms, job.call.stop, [&] { progress->advance(); });
  progress.reset();
  job.print(job.options.json ? as_json(report) : as_text(report));
}

}  // namespace gpuc

#include "commands/matmul_bench.hpp"

#include <fmt/core.h>

#include "commands/json.hpp"
#include "matmul/bench.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

using matmul::Dims;
using matmul::Measurement;

// Leaves room within the promised minute for making the operands and for compiling.
constexpr double budget_ms = 36000;

struct Skipped {
  std::string_view kernel;
  std::string reason;
};

double gflops(const Dims& dims, const Measurement& result) { return dims.flops() / result.median_ms / 1e6; }

std::string as_json(const std::string& device, const Dims& dims, const std::vector<Measurement>& results,
                    const std::vector<Skipped>& skipped) {
  Json json{{"device", device},
            {"m", dims.m},
            {"n", dims.n},
            {"k", dims.k},
            {"dtype", "f32"},
            {"results", Json::array()},
            {"skipped", Json::array()}};
  for (const Measurement& result : results) {
    Json row{{"kernel", result.kernel},     {"median_ms", result.median_ms}, {"gflops", gflops(dims, result)},
             {"total_ms", result.total_ms}, {"rel_error", result.rel_error}, {"repeats", result.repeats}};
    if (result.timed != dims)
      row["scaled_from"] = {{"m", result.timed.m}, {"n", result.timed.n}, {"k", result.timed.k}};
    json["results"].push_back(row);
  }
  for (const auto& [kernel, reason] : skipped) json["skipped"].push_back({{"kernel", kernel}, {"reason", reason}});
  return json_line(json);
}

std::string as_text(const std::string& device, const Dims& dims, const std::vector<Measurement>& results,
                    const std::vector<Skipped>& skipped) {
  using enum Table::Align;
  Table table({Left, Right, Right, Right, Right, Right});
  table.add({"kernel", "median ms", "GFLOP/s", "with transfers", "rel. error", "runs"});
  std::string notes;
  for (const Measurement& result : results) {
    table.add({result.kernel, fmt::format("{:.3f}", result.median_ms), fmt::format("{:.1f}", gflops(dims, result)),
               fmt::format("{:.3f}", result.total_ms), fmt::format("{:.1e}", result.rel_error),
               std::to_string(result.repeats)});
    if (result.timed == dims) continue;
    notes += fmt::format("{0}: skipped the full size as too slow; times are scaled from {1}x{3} @ {3}x{2}\n",
                         result.kernel, result.timed.m, result.timed.n, result.timed.k);
  }
  for (const auto& [kernel, reason] : skipped) notes += fmt::format("{}: skipped, because {}\n", kernel, reason);
  return fmt::format("{0}x{2} @ {2}x{1} f32 on {3}\n{4}{5}", dims.m, dims.n, dims.k, device, table.render(), notes);
}

}  // namespace

void list_matmul_kernels(Job& job) {
  Table table;
  Json list = Json::array();
  for (const matmul::KernelEntry& kernel : matmul::kernels()) {
    table.add({std::string(kernel.name), std::string(kernel.summary)});
    list.push_back({{"name", kernel.name}, {"summary", kernel.summary}});
  }
  job.print(job.options.json ? json_line({{"kernels", list}}) : table.render());
}

void bench_matmul(const matmul::Product& product, const matmul::KernelEntry& chosen, bool all_kernels, Job& job) {
  const Context gpu = job.gpu();
  std::vector<const matmul::KernelEntry*> kernels{&chosen};
  std::vector<Skipped> skipped;
  for (const matmul::KernelEntry& kernel : matmul::kernels()) {
    if (!all_kernels || &kernel == &chosen) continue;
    if (std::string reason = kernel.why_unavailable(gpu.info()); reason.empty()) {
      kernels.push_back(&kernel);
    } else {
      skipped.push_back({kernel.name, std::move(reason)});
    }
  }
  const std::vector<Measurement> results = matmul::bench(gpu, kernels, product, budget_ms, job.call.stop);
  job.print((job.options.json ? as_json : as_text)(gpu.info().name, product.dims, results, skipped));
}

}  // namespace gpuc

#include "matmul/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/timing.hpp"
#include "matmul/random.hpp"
#include "matmul/stream.hpp"
#include "matmul/verify.hpp"

namespace gpuc::matmul {
namespace {

// A smaller gain may be noise.
constexpr double least_gain = 1.03;

std::vector<Winner> cases_for(const Context& gpu) {
  using enum DType;
  const DeviceInfo& device = gpu.info();
  std::size_t largest = 2048;
  if (device.type == DeviceType::Discrete) largest = 4096;
  if (device.type == DeviceType::Software) largest = 512;
  const Dims dims{largest, largest, largest};
  std::vector<Winner> cases;
  for (const DType type : {F32, F16, BF16, F64, I8}) {
    const KernelEntry& usual = default_kernel(gpu, type, dims);
    for (const KernelEntry& kernel : kernels()) {
      const bool used = &kernel == &usual || (&kernel == &plain_kernel() && (type == F32 || type == F64));
      if (!used || !kernel.tilings || !kernel.why_unavailable(device, type).empty()) continue;
      for (std::size_t side = largest / 4; side <= largest; side *= 2) cases.push_back({&kernel, type, side});
    }
  }
  return cases;
}

class Search {
 public:
  Search(Context gpu, double budget_ms, std::stop_token stop)
      : gpu_(std::move(gpu)), budget_ms_(budget_ms), stop_(std::move(stop)) {}

  void run(Winner& winner) {
    if (out_of_time()) return;
    const std::size_t side = winner.side;
    const Dims dims{side, side, side};
    const Array a = benchmark_operand(winner.type, {side, side}, 0, 0);
    const Array b = benchmark_operand(winner.type, {side, side}, 0, 1);
    Array c(sum_type(winner.type), {side, side});
    const Product product{winner.type, a.bytes(), b.bytes(), c.bytes(), dims};
    if (Runner(gpu_, *winner.kernel, winner.type, dims).plan().block != dims) return;
    const DeviceProduct resident = upload_operands(gpu_, product);

    const std::vector<TileChoice> choices = winner.kernel->tilings(gpu_.info(), winner.type);
    const Tiling usual = default_tiling(choices, gpu_.info(), dims);
    winner.tiling = usual;
    winner.default_gflops = rate(*winner.kernel, usual, product, resident);
    winner.gflops = winner.default_gflops;
    for (const TileChoice& choice : choices) {
      if (choice.tiling == usual || out_of_time()) continue;
      const double gflops = rate(*winner.kernel, choice.tiling, product, resident);
      if (gflops < std::max(winner.gflops, least_gain * winner.default_gflops)) continue;
      resident.c.read(product.c);
      require_accuracy(winner.kernel->name, product);
      winner.tiling = choice.tiling;
      winner.gflops = gflops;
    }
  }

 private:
  bool out_of_time() const { return watch_.elapsed_ms() + 2 * longest_trial_ms_ > budget_ms_; }

  double rate(const KernelEntry& kernel, const Tiling& tiling, const Product& product, const DeviceProduct& resident) {
    constexpr double trial_ms = 120;
    const Stopwatch whole;
    Runner runner(gpu_, kernel, product.type, product.dims, tiling, {stop_});
    if (runner.plan().block != product.dims) return 0;
    const auto once = [&] { return runner.run(resident); };
    once();  // It may compile.
    if (!std::exchange(warm_, true) && gpu_.info().type != DeviceType::Software) warm_up(once);
    std::vector<double> times;
    for (const Stopwatch trial; times.size() < 2 || trial.elapsed_ms() < trial_ms;) times.push_back(once());
    longest_trial_ms_ = std::max(longest_trial_ms_, whole.elapsed_ms());
    return product.dims.flops() / median(times) / 1e6;
  }

  Context gpu_;
  double budget_ms_;
  std::stop_token stop_;
  Stopwatch watch_;
  double longest_trial_ms_ = 0;
  bool warm_ = false;
};

}  // namespace

std::vector<Winner> tune(const Context& gpu, double budget_ms, const std::stop_token& stop,
                         const std::function<void(std::size_t)>& on_case) {
  std::vector<Winner> winners = cases_for(gpu);
  Search search(gpu, budget_ms, stop);
  for (Winner& winner : winners) {
    search.run(winner);
    on_case(winners.size());
  }
  return winners;
}

std::optional<Tiling> tuned_tiling(std::span<const Winner> winners, const KernelEntry& kernel, DType type,
                                   const Dims& dims, const DeviceInfo& device) {
  if (dims.count > 1 || !kernel.tilings || !kernel.why_unavailable(device, type).empty()) return std::nullopt;
  const double side = std::sqrt(static_cast<double>(dims.m) * static_cast<double>(dims.n));
  const Winner* nearest = nullptr;
  for (const Winner& winner : winners) {
    const bool reached =
        side * std::numbers::sqrt2 >= static_cast<double>(winner.side) && 2 * std::min(dims.m, dims.n) >= winner.side;
    if (winner.kernel == &kernel && winner.type == type && reached && (!nearest || winner.side > nearest->side))
      nearest = &winner;
  }
  if (!nearest || std::ranges::count(kernel.tilings(device, type), nearest->tiling, &TileChoice::tiling) == 0)
    return std::nullopt;
  return nearest->tiling;
}

}  // namespace gpuc::matmul

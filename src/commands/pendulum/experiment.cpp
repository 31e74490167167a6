#include "commands/pendulum/experiment.hpp"

#include <numbers>

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/array_reader.hpp"
#include "pendulum/flip_map.hpp"
#include "runtime/array_output.hpp"

namespace gpuc::pendulum {
namespace {

ParsedArray read_table(const std::string& path, const text::TableOptions& options, const Job& job) {
  if (const std::optional<AnnotatedArray> buffer = job.buffer_at(path)) return {buffer->values().to_host()};
  Input input = job.call.open(path);
  return read_array(input, options);
}

// The columns of theta1, theta2, omega1 and omega2. Nothing if the header names none of them.
std::optional<std::array<std::size_t, 4>> motion_columns(const std::vector<std::string>& header,
                                                         const std::string& file_name) {
  const auto column_of = [&](const char* wanted) {
    const auto normalised = [](const std::string& text) { return lower_case(trim(text)); };
    return static_cast<std::size_t>(std::ranges::find(header, wanted, normalised) - header.begin());
  };
  const std::array columns{column_of("theta1"), column_of("theta2"), column_of("omega1"), column_of("omega2")};
  if (std::ranges::min(columns) == header.size()) return std::nullopt;
  if (std::ranges::max(columns) == header.size())
    fail("{}: its header names only some of theta1, theta2, omega1 and omega2", file_name);
  return columns;
}

// gpuc's own output starts with the same four columns, so a run can go on from it.
std::vector<Motion> read_motions(const std::string& path, const text::TableOptions& options, Job& job) {
  constexpr std::size_t output_columns = 10;
  const std::string name = path == "-" ? "stdin" : path;
  ParsedArray file = read_table(path, options, job);
  for (const std::string& warning : file.warnings) job.log.notice(warning);
  const std::vector<std::string> names = file.table ? file.table->names : std::vector<std::string>();
  const Array array = with_context(name, [&] { return convert(std::move(file.array), DType::F64); });
  const Shape& shape = array.shape();
  const std::size_t columns = shape.empty() ? 0 : shape.back();
  const auto named = motion_columns(names, name);
  const auto order = named.value_or(std::array<std::size_t, 4>{0, 1, 2, 3});
  const bool has_known_columns = named || columns == 4 || columns == output_columns;
  if (columns == 0 || shape.size() > 2 || !has_known_columns || element_count(shape) == 0) {
    fail("{}: expected rows of theta1, theta2, omega1, omega2, but it is {}", name, format_shape(shape));
  }

  std::vector<Motion> motions(element_count(shape) / columns);
  for (std::size_t row = 0; row < motions.size(); ++row) {
    std::ranges::transform(order, motions[row].begin(),
                           [&](std::size_t column) { return array.values<double>()[row * columns + column]; });
    for (const double value : motions[row]) {
      if (!(std::abs(value) <= largest_start))
        fail("{}: pendulum {} has {}; expected a number within {:g} of zero", name, row + 1, value, largest_start);
    }
  }
  return motions;
}

Ensemble ensemble_of(const PendulumOptions& options, Job& job) {
  constexpr double degree = std::numbers::pi / 180;
  constexpr Spread all_round{-std::numbers::pi, std::numbers::pi};
  Ensemble ensemble{
      .count = options.grid ? options.grid->width * options.grid->height : options.count.value_or(1000),
      .angles = {options.angles[0].value_or(options.grid ? all_round : Spread{120 * degree, 121 * degree}),
                 options.angles[1].value_or(options.grid ? all_round : Spread{120 * degree})},
      .lengths = {options.length, options.length2.value_or(options.length)},
      .grid = options.grid};
  if (!options.init) return ensemble;
  ensemble.motions = profiled(job.profiler(), "read", [&] { return read_motions(*options.init, options.table, job); });
  if ((options.count || options.grid) && ensemble.count != ensemble.motions.size()) {
    fail("{}: it has {} pendulums, but {} asks for {}", *options.init, ensemble.motions.size(),
         options.grid ? "--grid" : "--count", ensemble.count);
  }
  ensemble.count = ensemble.motions.size();
  return ensemble;
}

Estimate estimate(const Experiment& experiment, const PendulumOptions& options) {
  constexpr double core_steps_per_ms = 1e5;
  constexpr double gpu_steps_per_ms = 5e7;
  constexpr double least_gpu_step_ms = 2e-4;
  constexpr double round_trip_ms = 0.2;
  const auto count = static_cast<double>(experiment.ensemble.count);
  const auto steps = static_cast<double>(experiment.schedule.steps());
  const double snapshots = options.every ? steps / static_cast<double>(*options.every) + 1 : 1;
  const double work = count * steps * (experiment.dtype == DType::F64 ? 3 : 1);
  const double cores = speed_up(std::clamp<std::size_t>(experiment.ensemble.count / 64, 1, available_threads()));
  const auto writes_picture = [&] {
    const auto format = options.format ? *options.format : data_format_of(options.output.value_or("-"));
    return std::holds_alternative<ImageFormat>(format);
  };
  const bool draws = !options.grid && writes_picture();
  const double drawing_ms = draws ? snapshots * std::min(count * 0.1, 1500.0) : 0;
  return {work / cores / core_steps_per_ms + drawing_ms,
          std::max(work / gpu_steps_per_ms, steps * least_gpu_step_ms) + snapshots * round_trip_ms,
          work / gpu_steps_per_ms};
}

}  // namespace

void Block::advance(const Schedule& schedule, std::size_t from, std::size_t to) const {
  if (!integrator) return;
  for (const StepRange& range : schedule.ranges(from, to)) integrator->advance(range);
}

Experiment::Experiment(const PendulumOptions& options, Job& job)
    : physics(options.physics), schedule(options.schedule), dtype(options.dtype), ensemble(ensemble_of(options, job)) {
  if (options.bench && !job.cpu_was_asked()) job.use_vulkan("--bench");
  job.place(estimate(*this, options));
  if (job.on_cpu()) return;
  const std::string lack = job.move_to_device_for(
      [&](const DeviceInfo& device) { return dtype == DType::F64 && !device.fp64 ? "f64" : ""; }, Job::Fallback::Cpu);
  if (lack.empty()) {
    gpu = job.gpu();
  } else {
    job.log.notice(fmt::format("{}, so the CPU does this; --dtype f32 would use the device", lack));
  }
}

std::unique_ptr<Integrator> Experiment::integrator_of(States states, IntegratorOptions options) const {
  return gpu ? integrator_on_device(*gpu, std::move(states), std::move(options))
             : integrator_on_cpu(std::move(states), std::move(options));
}

Block Experiment::release(std::size_t begin, std::size_t end, IntegratorOptions options) const {
  Block block{begin, end};
  const bool picks = options.stop_at_flip;
  if (picks) block.members = able_to_flip(physics, ensemble, begin, end);
  if (picks && block.members.empty()) return block;
  States states(dtype, physics, picks ? block.members.size() : end - begin,
                [&](std::size_t i) { return ensemble.at(picks ? block.members[i] : begin + i); });
  block.integrator = integrator_of(std::move(states), std::move(options));
  return block;
}

}  // namespace gpuc::pendulum

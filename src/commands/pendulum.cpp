#include "commands/pendulum.hpp"

#include <unistd.h>

#include "base/fail.hpp"
#include "commands/pendulum/recorder.hpp"
#include "commands/pendulum/watch.hpp"
#include "pendulum/verify.hpp"
#include "runtime/json.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

using namespace pendulum;

struct Tally {
  std::atomic<std::size_t> steps = 0;  // Summed over the pendulums.
  std::atomic<std::size_t> flipped = 0;
  std::size_t skipped = 0;
  double seconds = 0;  // Spent on the steps.
  double drift = 0;
  std::vector<Release> sample;  // Of starts and ends.
};

void check_usage(const PendulumOptions& options, const Job& job) {
  if (options.grid && options.count) fail_usage("give --count or --grid, not both");
  if (options.init && (options.angles[0] || options.angles[1]))
    fail_usage("--init gives the angles, so it cannot go with --theta1 or --theta2");
  if (options.schedule.time / options.schedule.dt > Schedule::most_steps)
    fail_usage("--time over --dt is more than {:.0f} steps; raise --dt", Schedule::most_steps);
  if (options.watch && job.options.json) fail_usage("--watch and --json cannot both use stdout");
  const bool data_on_stdout = options.output ? job.call.is_stdout(*options.output) : options.format || options.every;
  if (data_on_stdout && (options.watch || options.bench))
    fail_usage("{} and the data cannot both go to stdout; name an output file", options.watch ? "--watch" : "--bench");
}

void add_to_tally(const Experiment& experiment, const Block& block, Tally& tally) {
  constexpr std::size_t sampled = 64;
  tally.skipped += block.end - block.begin - (block.integrator ? block.integrator->states().size() : 0);
  tally.sample.push_back(experiment.ensemble.at(block.begin));
  if (!block.integrator) return;
  const States& states = block.integrator->states();
  tally.drift = std::max(tally.drift, states.survey([&](std::size_t /*index*/, const Reading& reading) {
    if (!std::isnan(reading.flip_time)) tally.flipped.fetch_add(1, std::memory_order_relaxed);
  }));
  for (std::size_t i = 0; i < states.size(); i += ceil_div(experiment.ensemble.count, sampled)) {
    tally.sample.push_back(experiment.ensemble.at(block.begin + i));
    tally.sample.push_back({states[i].motion, states[i].lengths});
  }
}

std::string advice_on_step(const Schedule& schedule) {
  return fmt::format("so a step of {:g} s is too coarse; lower --dt", schedule.dt);
}

// Once the error is as large as the energy itself, the numbers say nothing about a pendulum.
void refuse_blow_up(double drift, const Schedule& schedule) {
  if (!(drift < 1)) fail("the motion blew up, {}", advice_on_step(schedule));
}

// Snapshots need the whole ensemble at each time. Otherwise it goes by in blocks, so memory does not grow with it.
void simulate(const Experiment& experiment, std::optional<std::size_t> every, Recorder* recorder, Tally& tally,
              Job& job) {
  const Schedule& schedule = experiment.schedule;
  const std::size_t count = experiment.ensemble.count;
  const std::size_t block_size = every ? count : 2 * mebibyte;
  const bool prints = recorder && every && isatty(job.call.out) == 1;
  constexpr std::size_t million = 1'000'000;
  Progress progress(job.log, "million steps", ceil_div(count * schedule.steps(), million));
  const auto report = [&](std::size_t steps) {
    const std::size_t before = tally.steps.fetch_add(steps);
    if (!prints) progress.advance((before + steps) / million - before / million);
  };

  for (std::size_t begin = 0; begin < count; begin += block_size) {
    const Block block = experiment.release(begin, std::min(begin + block_size, count),
                                           {recorder && recorder->maps_flips(), job.call.stop, report});
    if (recorder && recorder->maps_flips()) report((block.end - block.begin - block.members.size()) * schedule.steps());
    std::size_t step = 0;
    do {
      if (recorder && every && step < schedule.steps()) recorder->record(experiment, block, schedule.time_at(step));
      const std::size_t next = step + std::min(every.value_or(SIZE_MAX), schedule.steps() - step);
      const Stopwatch watch;
      profiled(job.profiler(), "integrate", [&] { block.advance(schedule, std::exchange(step, next), next); });
      tally.seconds += watch.elapsed_ms() / 1000;
    } while (step < schedule.steps());
    add_to_tally(experiment, block, tally);
    refuse_blow_up(tally.drift, schedule);
    if (recorder) recorder->record(experiment, block, schedule.time);
  }
}

void warm_up_device(const Experiment& experiment, const Job& job) {
  if (!experiment.gpu || experiment.gpu->info().type == DeviceType::Software) return;
  const Block block = experiment.release(0, std::min(experiment.ensemble.count, mebibyte), {.stop = job.call.stop});
  warm_up([&] { block.integrator->advance({0, 500, experiment.schedule.dt, experiment.schedule.dt}); });
}

void check_drift(double drift, const Schedule& schedule, Job& job) {
  constexpr double tolerable = 1e-3;
  job.log.detail(fmt::format("energy drift: {:.2g}", drift));
  refuse_blow_up(drift, schedule);
  if (drift > tolerable)
    job.log.notice(fmt::format("warning: the energy drifted by {:.2g}%, {}", 100 * drift, advice_on_step(schedule)));
}

Json check(const Experiment& experiment, const Tally& tally, Job& job) {
  const ProfiledStage stage(job.profiler(), "verify");
  const auto [checked, steps, error, tolerance] =
      verify(tally.sample, experiment.physics, experiment.dtype, experiment.schedule.dt,
             [&](States states) { return experiment.integrator_of(std::move(states), {.stop = job.call.stop}); });
  if (error > tolerance) fail("verify failed: the largest error is {:.2g}, and the tolerance {}", error, tolerance);
  job.log.notice(fmt::format("verified {} steps from each of {} first and last states: largest error {:.2g}", steps,
                             checked, error));
  return {{"checked", checked}, {"steps", steps}, {"max_error", error}, {"tolerance", tolerance}};
}

void report(const Experiment& experiment, const Tally& tally, const Json& verification, Job& job) {
  const std::string device = experiment.gpu ? experiment.gpu->info().name : "cpu";
  const double rate = tally.steps == 0 ? 0 : static_cast<double>(tally.steps) / tally.seconds;
  if (!job.options.json) {
    return job.print(fmt::format("{} pendulums, {} steps in {} on {}: {:.4g} G steps/s, energy drift {:.2g}\n",
                                 experiment.ensemble.count, experiment.schedule.steps(), name_of(experiment.dtype),
                                 device, rate / 1e9, tally.drift));
  }
  Json json{{"device", device},
            {"model", name_in(models, experiment.physics.model)},
            {"dtype", name_of(experiment.dtype)},
            {"count", experiment.ensemble.count},
            {"steps", experiment.schedule.steps()},
            {"flipped", tally.flipped.load()},
            {"skipped", tally.skipped},
            {"steps_per_second", rate},
            {"energy_drift", tally.drift}};
  if (!verification.is_null()) json["verify"] = verification;
  job.print(json_line(json));
}

}  // namespace

void run_pendulum(const PendulumOptions& options, Job& job) {
  check_usage(options, job);
  const bool reports = options.bench || job.options.json;
  const bool asks_for_data = options.output || options.format || options.every;
  const bool watches = options.watch || (!asks_for_data && !reports && isatty(job.call.out) == 1);
  std::unique_ptr<Recorder> recorder;
  if (asks_for_data || (!reports && !watches))
    recorder = open_recorder(options, options.every ? ceil_div(options.schedule.steps(), *options.every) + 1 : 1, job);

  job.warm_up();
  const Experiment experiment(options, job);
  if (watches) {
    const double drift = watch(experiment, options.live, job);
    if (!recorder && !reports && !job.options.verify) return check_drift(drift, experiment.schedule, job);
  }

  if (options.bench) warm_up_device(experiment, job);
  Tally tally;
  simulate(experiment, options.every, recorder.get(), tally, job);
  if (tally.skipped > 0)
    job.log.detail(fmt::format("skipped {} pendulums that lack the energy to flip", tally.skipped));
  check_drift(tally.drift, experiment.schedule, job);
  const Json verification = job.options.verify ? check(experiment, tally, job) : Json();
  if (recorder) recorder->commit();
  if (reports) report(experiment, tally, verification, job);
}

}  // namespace gpuc

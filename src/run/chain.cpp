#include "run/chain.hpp"

#include <bit>
#include <deque>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/pace.hpp"
#include "base/text.hpp"
#include "gpu/bench.hpp"
#include "term/progress.hpp"

namespace gpuc::kernel {
namespace {

using State = Control::Status::State;

Context device_for(const std::vector<Pass>& passes, Job& job) {
  std::vector<std::string> names;
  std::vector<std::uint32_t> capabilities;
  for (const Pass& pass : passes) {
    const std::vector<std::uint32_t>& own = pass.reflection().capabilities;
    if (!missing_capability(job.runtime.gpu().info(), own).empty()) names.push_back(pass.source.name);
    capabilities.insert(capabilities.end(), own.begin(), own.end());
  }
  job.move_to_device_for_shader(names.empty() ? passes[0].source.name : names[0], capabilities);
  return job.gpu();
}

Extent workgroups_in(const Extent& grid, const Kernel& kernel) {
  const auto [x, y, z] = kernel.workgroup_size();
  return {ceil_div(grid.axes[0], x), ceil_div(grid.axes[1], y), ceil_div(grid.axes[2], z)};
}

}  // namespace

// Whoever gets the bindings wrong is shown what there is.
template <class Work>
auto Chain::explaining(const Work& work) const {
  try {
    return passes_.size() == 1 ? with_context(passes_[0].source.name, work) : work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    std::string message = error.what();
    for (const Pass& pass : passes_)
      message +=
          fmt::format(". {} declares {}", passes_.size() == 1 ? "It" : pass.title(), describe(pass.reflection()));
    throw Error(ErrorKind::Job, message);
  }
}

Chain::Chain(const RunOptions& options, std::vector<Pass> passes, const OpenArrays& arrays, Job& job)
    : options_(options),
      passes_(std::move(passes)),
      job_(job),
      gpu_(device_for(passes_, job)),
      bindings_(explaining([&] { return Bindings(options, passes_, arrays, gpu_.info().limits); })) {
  std::vector<Extent> groups;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    const Stage& stage = stages_.emplace_back(explaining([&] { return compile(pass); }));
    groups.push_back(stage.grid ? workgroups_in(*stage.grid, stage.kernel) : Extent(0));
    if (stage.checks_loops && !loop_check_) loop_check_.emplace(gpu_);
  }
  if (Control::is_needed(options)) explaining([&] { control_.emplace(gpu_, options, bindings_.buffers, groups); });
}

// The log of --debug and the check on loops each add a buffer, after the kernel's own.
Chain::Stage Chain::compile(std::size_t index) const {
  const Pass& pass = passes_[index];
  const std::optional<DebugPrinter> printer = options_.debug ? DebugPrinter::for_pass(pass) : std::nullopt;
  ShaderSource source = printer ? printer->source() : pass.source;
  const bool checks_loops = LoopCheck::add_if_needed(source, pass.reflection(), gpu_.info());
  const KernelOptions how{.defines = pass.options.defines, .constants = constants_of(pass), .robust = true};

  Stage stage{gpu_.compile(source, how), printer, checks_loops, pass.options.grid};
  if (!stage.grid && !pass.options.grid_from) stage.grid = bindings_.default_grid(index, stage.kernel.workgroup_size());
  stage.push = bindings_.buffers.push_constants(index);
  if (options_.counter) stage.counter = bindings_.buffers.place_in(index, *options_.counter);
  job_.log.detail(fmt::format("kernel: {}, on a grid of {} in workgroups of {}", source.name,
                              stage.grid ? Json(stage.grid->axes).dump() : *pass.options.grid_from,
                              Json(stage.kernel.workgroup_size()).dump()));
  return stage;
}

std::string Chain::name() const {
  std::vector<std::string> names;
  for (const Pass& pass : passes_) {
    if (std::ranges::count(names, pass.source.name) == 0) names.push_back(pass.source.name);
  }
  return join(names, ", ");
}

void Chain::start() {
  data_ = {};  // Its memory can serve again.
  data_ = bindings_.upload(gpu_);
  for (Stage& stage : stages_) {
    if (stage.printer) stage.log = DebugPrinter::make_log(gpu_);
  }
  status_ = {};
  if (control_) control_->reset();
}

void Chain::record_pass(Batch& batch, std::size_t pass, std::size_t repeat, bool may_stop) const {
  const Stage& stage = stages_[pass];
  std::vector<Tensor> tensors;
  tensors.reserve(stage.kernel.reflection().buffers.size());
  for (const std::size_t block : bindings_.buffers.blocks_of(pass)) tensors.push_back(data_.blocks.at(block));
  if (stage.log) tensors.push_back(*stage.log);
  if (stage.checks_loops) tensors.push_back(loop_check_->tensor());

  Bytes push = stage.push;
  if (stage.counter) {
    const auto& [block, slot] = *stage.counter;
    const auto word = slot.dtype() == DType::F32 ? std::bit_cast<std::uint32_t>(static_cast<float>(repeat))
                                                 : static_cast<std::uint32_t>(repeat);
    if (slot.buffer) {
      batch.fill(data_.blocks.at(block).slice(slot.member->offset, sizeof word), word);
    } else {
      slot.pack(bytes_of_value(word), push);
    }
  }
  Launch launch{.push = PushConstants::of_bytes(push)};
  if (!stage.grid || (may_stop && control_->can_steer(pass))) {
    launch.groups_from = control_->counts_for(pass, batch, data_);
  } else {
    launch.threads = stage.grid;
  }
  batch.dispatch(stage.kernel, tensors, bindings_.images.arguments(pass, data_.textures), launch);
}

void Chain::run() {
  explaining([&] {
    start();
    gpu_.wait();
    const Stopwatch watch;
    run_repeats();
    run_ms_ = watch.elapsed_ms();
  });
  if (loop_check_) with_context(name(), [&] { loop_check_->require_whole_loops(); });
  if (status_.state != State::GridTooLarge) return;
  const Pass& pass = passes_.at(status_.refused_pass);
  const auto [x, y, z] = gpu_.info().limits.workgroup_count;
  fail("{}: '{}' asks for {}x{}x{} workgroups; this device allows {}x{}x{}", pass.source.name, *pass.options.grid_from,
       status_.refused_grid[0], status_.refused_grid[1], status_.refused_grid[2], x, y, z);
}

void Chain::run_repeats() {
  constexpr std::size_t most_between_waits = 65536;
  const std::size_t total = options_.repeat.value_or(options_.until ? UINT32_MAX : 1);
  Progress progress(job_.log, "repeats", options_.until ? 0 : total);
  Pace pace(1, most_between_waits);
  std::size_t queued = 0;
  while (queued < total && status_.state == State::Running) {
    pace.cover(std::min(total - queued, most_between_waits), [&](std::size_t /*first*/, std::size_t count) {
      if (status_.state != State::Running) return;
      queued += queue_repeats(queued, count);
      progress.advance(count);
    });
  }
  // The host has swapped for repeats that the device skipped.
  repeats_run_ = options_.until ? status_.repeats : queued;
  for (std::size_t i = repeats_run_; i < queued; ++i) bindings_.undo_swap(data_);
  bindings_.swap_states(data_);
}

// Runs up to `count` repeats and waits for them. Gives how many were queued, which is fewer if the device stopped.
// They go in several submissions, so that the host records one while the device runs another.
std::size_t Chain::queue_repeats(std::size_t first, std::size_t count) {
  const bool may_stop = options_.until.has_value();
  bool host_must_stop = false;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) host_must_stop |= may_stop && !control_->can_steer(pass);
  const std::size_t batch_repeats = host_must_stop ? 1 : std::max<std::size_t>(256 / passes_.size(), 1);
  const std::size_t most_in_flight = host_must_stop ? 1 : 3;

  std::deque<std::pair<Event, std::optional<Staging>>> in_flight;
  const auto wait_for_oldest = [&] {
    const auto& [event, report] = in_flight.front();
    event.wait();
    if (report) status_ = view_as<Control::Status>(report->bytes())[0];
    in_flight.pop_front();
  };
  std::size_t next = first;
  while (next < first + count && status_.state == State::Running) {
    throw_if_cancelled(job_.call.stop);
    Batch batch = gpu_.batch();
    for (const std::size_t end = std::min(next + batch_repeats, first + count); next < end; ++next) {
      if (next > 0) bindings_.swap(data_);
      for (std::size_t pass = 0; pass < passes_.size(); ++pass) record_pass(batch, pass, next, may_stop);
      if (may_stop) control_->end_repeat(batch, data_);
    }
    std::optional<Staging> report;
    if (control_) report = control_->report(batch);
    in_flight.emplace_back(batch.submit(), report);
    if (in_flight.size() == most_in_flight) wait_for_oldest();
  }
  while (!in_flight.empty()) wait_for_oldest();
  return next - first;
}

AnnotatedArray Chain::fetch(const std::string& name, DType image_type) const {
  return bindings_.fetch(name, data_, image_type);
}

std::string Chain::debug_messages() const {
  std::string text;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    const Stage& stage = stages_[pass];
    if (stage.log) text += stage.printer->messages(*stage.log, passes_.size() == 1 ? "" : passes_[pass].title() + " ");
  }
  return text;
}

Chain::Speed Chain::measure(bool warms_up) {
  // Where the data decide a grid, every sample starts from the inputs.
  const bool restarts = std::ranges::any_of(stages_, [](const Stage& stage) { return !stage.grid; });
  std::vector<std::vector<double>> samples(stages_.size());
  const auto once = [&] {
    throw_if_cancelled(job_.call.stop);
    if (restarts) start();
    Batch batch = gpu_.batch();
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) record_pass(batch, pass, 0, false);
    const Event event = batch.timed().submit();
    std::size_t pass = 0;
    for (const Timing& step : event.timings()) {
      if (pass < stages_.size() && step.name == stages_[pass].kernel.name()) samples[pass++].push_back(step.ms);
    }
    return event.device_ms();
  };
  Speed speed{median_ms(once, warms_up && gpu_.info().type != DeviceType::Software)};
  if (samples.back().empty()) return speed;
  for (const std::vector<double>& times : samples) speed.pass_ms.push_back(median(times));
  return speed;
}

Json Chain::report() const {
  Json passes = Json::array();
  for (const Stage& stage : stages_) {
    passes.push_back({{"kernel", stage.kernel.name()},
                      {"grid", stage.grid ? Json(stage.grid->axes) : Json()},
                      {"workgroup", stage.kernel.workgroup_size()}});
  }
  Json report{{"device", gpu_.info().name}};
  report.update(passes[0]);
  if (passes.size() > 1) report["passes"] = passes;
  if (options_.repeat || options_.until) report["repeats"] = repeats_run_;
  if (options_.until) report["finished"] = has_finished();
  return report;
}

}  // namespace gpuc::kernel

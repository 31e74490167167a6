#include "pipeline/pipeline.hpp"

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "io/archive_sink.hpp"
#include "pipeline/glob_guard.hpp"
#include "pipeline/scheduler.hpp"
#include "pipeline/stack_sink.hpp"
#include "pipeline/write_stage.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::imgproc {
namespace {

std::unique_ptr<Sink> sink_for(const ImgprocOptions& options, const Work& work, Job& job) {
  const SinkKind kind = work.destinations->kind();
  if (kind == SinkKind::Archives) return archive_sink(job.call, work.replaces_archive);
  if (kind == SinkKind::Files) return file_sink(job.call, !work.is_batch);
  const std::string& path = work.tasks[0].targets[0].name.container;
  return kind == SinkKind::Stack ? stack_sink(path, job) : viewing_sink(work.viewing, path, options.max_pixels, job);
}

// A lone stream keeps one frame in each stage: reading, the device and writing. Compressed frames can use more.
std::size_t frames_at_once(const ImgprocOptions& options, std::size_t threads) {
  if (threads == 1) return 1;
  return options.raw ? 4 : std::clamp<std::size_t>(threads, 3, 8);
}

// The output of a job that has only one, for the guard against `imgproc *.jpg`. A file that is edited in place
// counts as gpuc's only if it did before.
std::optional<std::string> output_to_remember(const Work& work, const Invocation& call) {
  const Task& task = work.tasks[0];
  if (work.tasks.size() != 1 || task.targets.size() != 1 || task.targets[0].depends_on_size()) return std::nullopt;
  const OutputName& name = task.targets[0].name;
  if (name.container.empty() && work.has_archives) return std::nullopt;
  const std::string& path = name.container.empty() ? name.name : name.container;
  const bool stays_foreign = replaces(path, task.item.name, call) && !is_remembered_output(path, call);
  return stays_foreign || buffer_name(path) ? std::nullopt : std::optional(path);
}

// `with_last_stage(context, run)` makes the last stage, and calls `run` with it.
template <class WithLastStage>
void run_stages(const ImgprocOptions& options, Work& work, Sink* sink, bool keeps_results_on_device, Job& job,
                const WithLastStage& with_last_stage) {
  const std::stop_source abort;
  const std::stop_callback forward_stop(job.call.stop, [&] { abort.request_stop(); });
  const std::size_t threads = options.threads.value_or(available_threads());
  const std::size_t threads_per_picture = work.has_archives ? 1 : std::max<std::size_t>(threads / work.tasks.size(), 1);
  const std::optional<std::size_t> frames =
      work.is_batch ? std::nullopt : std::optional(frames_at_once(options, threads));
  DevicePlan device(job, options.codec);
  const StageContext context{options,
                             job,
                             *work.destinations,
                             work.inputs_at_risk,
                             sink,
                             device,
                             work.is_batch,
                             frames.value_or(threads),
                             threads_per_picture,
                             abort.get_token(),
                             keeps_results_on_device};
  ReadStage reading(context, work);
  with_last_stage(context, [&](LastStage& last) { Scheduler(context, reading, last, frames, abort).run(); });
  throw_if_cancelled(job.call.stop);
}

}  // namespace

void run_pipeline(const ImgprocOptions& options, Work work, Job& job) {
  Reporter reporter(job, work);
  if (work.tasks.empty()) return reporter.finish();
  const std::optional<std::string> remembered = output_to_remember(work, job.call);
  const std::unique_ptr<Sink> sink = sink_for(options, work, job);

  run_stages(options, work, sink.get(), false, job, [&](const StageContext& context, const auto& run) {
    WriteStage writing(context, reporter);
    run(writing);
  });
  profiled(job.profiler(), "write", [&] { sink->finish(); });
  reporter.finish();
  if (remembered) remember_output(*remembered, job.call);
}

void run_inspection(const ImgprocOptions& options, Work work, LastStage& inspector, Job& job) {
  if (work.tasks.empty()) return;
  run_stages(options, work, nullptr, inspector.takes_device_arrays(), job,
             [&](const StageContext&, const auto& run) { run(inspector); });
}

}  // namespace gpuc::imgproc

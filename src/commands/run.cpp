#include "commands/run.hpp"

#include <list>
#include <set>
#include <thread>

#include "base/cancellation.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/pace.hpp"
#include "base/text.hpp"
#include "commands/reloader.hpp"
#include "gpu/bench.hpp"
#include "gpu/loop_check.hpp"
#include "run/debug_print.hpp"
#include "run/results.hpp"
#include "runtime/array_input.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

using namespace kernel;

void check_usage(const RunOptions& options, const Job& job) {
  if (options.kernels.size() != 1) fail_usage("run needs one kernel; see 'gpuc run --help'");
  if (job.options.verify) fail_usage("your kernel has no CPU path, so run cannot --verify; use --expect");
  if (options.watch && options.kernels[0] == "-") fail_usage("--watch needs the kernel in a file");
  std::size_t readers = options.kernels[0] == "-" ? 1 : 0;
  std::size_t writers = (options.bench ? 1U : 0U) + (options.spirv_file == "-" ? 1U : 0U);
  std::set<std::string> outputs;
  for (const KernelFile& file : options.files) {
    readers += (file.input == "-" ? 1U : 0U) + (file.expected == "-" ? 1U : 0U);
    writers += file.output && job.call.is_stdout(*file.output) ? 1U : 0U;
    if (file.output && *file.output != "/dev/null" && !outputs.insert(*file.output).second && writers < 2)
      fail_usage("{} is named for two outputs", *file.output);
  }
  if (readers > 1) fail_usage("only one input can come from stdin");
  if (writers > 1) fail_usage("only one output or report can go to stdout; name a file for the others");
}

ShaderSource as_glsl(ShaderSource source) {
  source.text = normalise_text(source.text);
  return source;
}

// Whoever gets the bindings wrong is shown what there is.
template <class Work>
auto explaining(const ShaderSource& source, const Reflection& reflection, const Work& work) {
  try {
    return with_context(source.name, work);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    fail("{}. It declares {}", error.what(), describe(reflection));
  }
}

class Run {
 public:
  Run(const RunOptions& options, const ShaderSource& source, const OpenArrays& arrays, Job& job)
      : options_(options),
        source_(source),
        arrays_(arrays),
        job_(job),
        shader_(job.runtime.gpu().translate(source, options.defines)),
        gpu_(job.gpu()) {}

  void execute() {
    if (options_.spirv_file) emit_spirv();
    if (options_.spirv_file && options_.files.empty()) return;
    job_.move_to_device_for_shader(source_.name, shader_->reflection.capabilities);
    gpu_ = job_.gpu();
    std::list<ArrayOutput> outputs;
    for (const KernelFile& file : options_.files) {
      if (file.output) outputs.emplace_back(*file.output, options_.format, job_);
    }
    const Reflection& reflection = shader_->reflection;
    const Bindings bindings =
        explaining(source_, reflection, [&] { return Bindings(options_, reflection, arrays_, gpu_.info().limits); });
    std::vector<DType> dtypes;
    for (auto output = outputs.begin(); const Bindings::Bound& bound : bindings.all()) {
      if (bound.file.output) dtypes.push_back(prepare_output(bound, *output++, arrays_, options_));
    }
    const Kernel kernel = compile();
    const Launch launch{.threads = options_.grid ? *options_.grid : bindings.default_grid(kernel.workgroup_size()),
                        .push = bindings.push_constants()};
    Json report{{"device", gpu_.info().name},
                {"kernel", source_.name},
                {"grid", launch.threads->axes},
                {"workgroup", kernel.workgroup_size()}};
    job_.log.detail(fmt::format("kernel: {}, on a grid of {} in workgroups of {}", source_.name, report["grid"].dump(),
                                report["workgroup"].dump()));

    std::vector<Tensor> tensors = explaining(source_, reflection, [&] { return bindings.upload(gpu_); });
    if (printer_) tensors.push_back(DebugPrinter::make_log(gpu_));
    const std::size_t log_index = tensors.size() - 1;
    if (loop_check_) tensors.push_back(loop_check_->tensor());
    explaining(source_, reflection, [&] { repeat(kernel, bindings, tensors, launch); });
    if (printer_) job_.log.block(printer_->messages(tensors[log_index]));
    if (loop_check_) with_context(source_.name, [&] { loop_check_->require_whole_loops(); });
    deliver(bindings, tensors, outputs, dtypes, report);
    if (options_.bench) bench(kernel, bindings, tensors, launch, report);
    for (ArrayOutput& output : outputs) output.commit();
    if (job_.options.json) job_.print(json_line(report));
  }

 private:
  void emit_spirv() const {
    job_.keep_stdout_for_one(*options_.spirv_file);
    Output output = job_.call.create_binary(*options_.spirv_file);
    output.write(bytes_of(std::span(shader_->spirv.words)));
    output.commit();
  }

  // The log of --debug and the check on loops each add a buffer.
  Kernel compile() {
    const Reflection& reflection = shader_->reflection;
    if (options_.debug) printer_.emplace(source_, options_.defines, reflection);
    return explaining(source_, reflection, [&] {
      ShaderSource source = printer_ ? printer_->source() : source_;
      KernelOptions how{.defines = options_.defines, .constants = constants_of(options_, reflection), .robust = true};
      if (gpu_.info().may_cut_loops && reflection.has_loops) {
        const std::uint32_t next_binding = reflection.buffers.empty() ? 0 : reflection.buffers.back().binding + 1;
        source = LoopCheck::added_to(std::move(source), next_binding + (printer_ ? 1 : 0));
        how.defines.push_back(LoopCheck::define());
        loop_check_.emplace(gpu_);
      }
      return gpu_.compile(source, how);
    });
  }

  void repeat(const Kernel& kernel, const Bindings& bindings, std::vector<Tensor>& tensors,
              const Launch& launch) const {
    std::vector<std::array<std::size_t, 2>> swaps;
    for (const auto& [first, second] : options_.swaps) {
      const auto [a, b] = swaps.emplace_back(std::array{bindings.index_of(first), bindings.index_of(second)});
      if (tensors[a].size() != tensors[b].size())
        fail("'{}' and '{}' differ in size, so they cannot be swapped", first, second);
      for (const std::size_t index : {a, b}) {
        const Tensor own =
            gpu_.tensor<std::uint8_t>(tensors[index].shape());  // It may be shared, and is about to be written.
        gpu_.batch().copy(std::exchange(tensors[index], own), own).submit();
      }
    }
    Progress progress(job_.log, "repeats", options_.repeat.value_or(1));
    Pace(1, 256).cover(options_.repeat.value_or(1), [&](std::size_t done, std::size_t count) {
      throw_if_cancelled(job_.call.stop);
      Batch batch = gpu_.batch();
      for (std::size_t i = done; i < done + count; ++i) {
        for (const auto& [a, b] : std::span(swaps).first(i == 0 ? 0 : swaps.size())) std::swap(tensors[a], tensors[b]);
        batch.dispatch(kernel, tensors, launch);
      }
      batch.submit().wait();
      progress.advance(count);
    });
  }

  void deliver(const Bindings& bindings, const std::vector<Tensor>& tensors, std::list<ArrayOutput>& outputs,
               const std::vector<DType>& dtypes, Json& report) const {
    for (const Bindings::Bound& bound : bindings.all()) {
      if (!bound.file.expected) continue;
      const double error =
          compare(bound.file, bindings.fetch(bound, tensors), arrays_.at(*bound.file.expected), options_.tolerance);
      job_.log.notice(fmt::format("{} matches {}: largest error {:.2g}", bound.file.name, *bound.file.expected, error));
      report["expect"][bound.file.name] = {{"max_error", error}};
    }
    auto output = outputs.begin();
    auto dtype = dtypes.begin();
    for (const Bindings::Bound& bound : bindings.all()) {
      if (bound.file.output) write_result(bindings.fetch(bound, tensors), *dtype++, *output++, arrays_, options_);
    }
  }

  // An input counts as read once, and an output as written once.
  void bench(const Kernel& kernel, const Bindings& bindings, const std::vector<Tensor>& tensors, const Launch& launch,
             Json& report) const {
    std::size_t bytes = 0;
    for (const auto& [file, slot, values, shape] : bindings.all())
      bytes += element_count(shape) * size_of(slot.dtype()) *
               ((file.input ? 1U : 0U) + (file.output || file.expected ? 1U : 0U));
    const double ms =
        median_device_ms(gpu_.batch().dispatch(kernel, tensors, launch), gpu_.info().type != DeviceType::Software);
    const double rate = static_cast<double>(bytes) / ms / 1e6;
    report.update({{"median_ms", ms}, {"bytes", bytes}, {"gb_per_second", rate}});
    if (!job_.options.json)
      job_.print(fmt::format("{} on {}: {:.4g} ms of device time, {:.4g} GB/s\n", printable(source_.name),
                             gpu_.info().name, ms, rate));
  }

  const RunOptions& options_;
  const ShaderSource& source_;
  const OpenArrays& arrays_;
  Job& job_;
  std::shared_ptr<const CompiledShader> shader_;
  Context gpu_;
  std::optional<DebugPrinter> printer_;
  std::optional<LoopCheck> loop_check_;
};

OpenArrays open_arrays(const RunOptions& options, Job& job) {
  OpenArrays arrays;
  const auto open = [&](const std::optional<std::string>& path, std::vector<ArrayInput>& into) {
    if (!path || std::ranges::count(arrays.inputs, *path, &ArrayInput::path) > 0) return;
    into.push_back(open_array(*path, job, {.table = options.reading.table}));
  };
  for (const KernelFile& file : options.files) open(file.input, arrays.inputs);
  for (const KernelFile& file : options.files) open(file.expected, arrays.expected);
  reconcile(arrays.inputs, options.reading);
  return arrays;
}

// Each run starts from the inputs as they were at first. A mistake is reported, and the watch goes on.
void watch(const RunOptions& options, const OpenArrays& arrays, Job& job) {
  const std::string& path = options.kernels[0];
  const Context gpu = job.gpu();
  const Reloader reloader(
      read_shader(path, job.call),
      [&](const ShaderSource& source) {
        return gpu.compile(as_glsl(source), {.defines = options.defines, .robust = true});
      },
      gpu.compile("layout(local_size_x = 1) in; void main() {}"));
  for (std::optional<std::size_t> seen;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    throw_if_cancelled(job.call.stop);
    const Reloader::State state = reloader.state();
    if (std::exchange(seen, state.change) == state.change) continue;
    try {
      if (!state.error.empty()) fail("{}", state.error);
      Run(options, as_glsl(read_shader(path, job.call)), arrays, job).execute();
      job.log.notice(fmt::format("{} ran; waiting for the next save", path));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Job) throw;
      job.log.error(error.what());
    }
  }
}

}  // namespace

void run_kernel(const RunOptions& options, Job& job) {
  check_usage(options, job);
  job.use_vulkan("run");
  const ShaderSource source = as_glsl(read_shader(options.kernels[0], job.call));
  const OpenArrays arrays = open_arrays(options, job);
  options.watch ? watch(options, arrays, job) : Run(options, source, arrays, job).execute();
}

}  // namespace gpuc

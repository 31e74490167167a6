#include "commands/run.hpp"

#include <set>
#include <thread>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/reloader.hpp"
#include "io/selection.hpp"
#include "run/sweep.hpp"
#include "runtime/replacement.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

using namespace kernel;

void check_streams(const RunOptions& options, const Job& job) {
  std::ptrdiff_t readers = 0;
  std::size_t writers = options.bench || options.has_sweep() ? 1 : 0;
  std::set<std::filesystem::path> outputs;
  const auto add_output = [&](const std::optional<std::string>& path) {
    if (!path) return;
    if (job.call.is_stdout(*path)) ++writers;
    const std::string file = split_output(*path).file;
    const std::filesystem::path whole = job.call.resolve(file).lexically_normal();
    if (file != "/dev/null" && !outputs.insert(whole).second && writers < 2)
      fail_usage("{} is named for two outputs", file);
  };
  for (const PassOptions& pass : options.passes) {
    if (pass.path == "-") ++readers;
    add_output(pass.spirv_file);
  }
  for (const KernelFile& file : options.files) {
    if (file.input == "-") ++readers;
    if (file.expected == "-") ++readers;
    add_output(file.output);
  }
  require_one_stdin_reader(readers);
  if (writers > 1) fail_usage("only one output or report can go to stdout; name a file for the others");
}

// An array may replace an input, under rules of its own. Nothing else that is read may be replaced.
void check_overwrites(const RunOptions& options, const std::vector<std::string>& kernels, const Invocation& call) {
  const auto check = [&](const std::optional<std::string>& output, const std::optional<std::string>& input) {
    if (output && input) refuse_replacing(*output, *input, call);
  };
  for (const std::string& kernel : kernels) {
    for (const PassOptions& pass : options.passes) check(pass.spirv_file, kernel);
    for (const KernelFile& file : options.files) check(file.output, kernel);
  }
  for (const PassOptions& pass : options.passes) {
    for (const KernelFile& file : options.files) {
      check(pass.spirv_file, file.input);
      check(pass.spirv_file, file.expected);
    }
  }
}

void check_usage(const RunOptions& options, const Job& job) {
  if (options.passes[0].path.empty()) fail_usage("run needs one kernel; see 'gpuc run --help'");
  if (job.options.verify) fail_usage("your kernel has no CPU path, so run cannot --verify; use --expect");
  for (const PassOptions& pass : options.passes) {
    if (options.watch && pass.path == "-") fail_usage("--watch needs the kernel in a file");
    if (pass.grid && pass.grid_from) fail_usage("{} has both --grid and --grid-from", pass.path);
    if (options.has_sweep() && (pass.spirv_file || options.debug))
      fail_usage("--sweep cannot go with --emit-spirv or --debug");
  }
  if (options.has_sweep() && std::ranges::none_of(options.files, &KernelFile::is_result))
    fail_usage("--sweep needs a result to compare; add --expect, or --out NAME=/dev/null");
  if ((options.until || options.counter) && options.repeat > UINT32_MAX)
    fail_usage("with --until or --counter, --repeat may be at most {}", UINT32_MAX);
  check_streams(options, job);
}

double gb_per_second(std::size_t bytes, double ms) { return static_cast<double>(bytes) / ms / 1e6; }

// A run of the command. With --watch there are several, which all start from the inputs as they were at first.
class Runner {
 public:
  Runner(const RunOptions& options, Job& job) : options_(options), job_(job) {}

  std::vector<Pass> passes_of(const std::vector<ShaderSource>& files) const {
    return translate_first(variants_of(options_, files, compiler()), files, compiler());
  }

  void run(const std::vector<ShaderSource>& files) {
    const std::vector<Variant> variants = variants_of(options_, files, compiler());
    std::vector<Pass> passes = translate_first(variants, files, compiler());
    if (emit_spirv(passes) && options_.files.empty()) return;
    if (!arrays_) arrays_.emplace(options_, passes, job_);
    Outputs outputs(options_, *arrays_, job_);
    const Json report = options_.has_sweep() ? sweep(variants, files, outputs) : run_once(std::move(passes), outputs);
    outputs.commit();
    if (job_.options.json) job_.print(json_line(report));
  }

 private:
  ShaderCompiler& compiler() const { return job_.runtime.compiler(); }

  bool emit_spirv(const std::vector<Pass>& passes) const {
    bool has_emitted = false;
    for (const Pass& pass : passes) {
      if (!pass.options.spirv_file) continue;
      job_.keep_stdout_for_one(*pass.options.spirv_file);
      Output output = job_.call.create_binary(*pass.options.spirv_file);
      output.write(bytes_of(std::span(pass.shader->spirv.words)));
      output.commit();
      has_emitted = true;
    }
    return has_emitted;
  }

  Json run_once(std::vector<Pass> passes, Outputs& outputs) const {
    Chain chain(options_, std::move(passes), *arrays_, job_);
    outputs.prepare(chain.bindings());
    chain.run();
    if (options_.debug) job_.log.block(chain.debug_messages());
    if (options_.until && chain.has_finished()) {
      job_.log.detail(fmt::format("{} was set after {} repeats", *options_.until, chain.repeats_run()));
    } else if (options_.until) {
      job_.log.notice(fmt::format("{} is still zero after {} repeats", *options_.until, chain.repeats_run()));
    }
    Json report = chain.report();
    const Json errors = check_expected(chain, options_, *arrays_);
    for (const auto& [name, result] : errors.items()) {
      job_.log.notice(fmt::format("{} matches {}: largest error {:.2g}", name, *options_.file_named(name)->expected,
                                  result["max_error"].get<double>()));
      report["expect"][name] = result;
    }
    outputs.write(chain);
    if (options_.bench) bench(chain, report);
    return report;
  }

  void bench(Chain& chain, Json& report) const {
    const std::size_t bytes = chain.bindings().bytes_moved();
    const auto [ms, pass_ms] = chain.measure(true);
    report.update({{"median_ms", ms}, {"bytes", bytes}, {"gb_per_second", gb_per_second(bytes, ms)}});
    std::string text = fmt::format("{} on {}: {:.4g} ms of device time, {:.4g} GB/s\n", printable(chain.name()),
                                   job_.gpu().info().name, ms, gb_per_second(bytes, ms));
    for (std::size_t i = 0; chain.passes().size() > 1 && i < pass_ms.size(); ++i) {
      report["passes"][i]["median_ms"] = pass_ms[i];
      text += fmt::format("  {}: {:.4g} ms\n", printable(chain.passes()[i].title()), pass_ms[i]);
    }
    if (chain.repeats_run() > 1) {
      // The first run began before the device had raised its clocks, which matters only if it was short.
      constexpr double short_ms = 2000;
      if (chain.run_ms() < short_ms) chain.run();
      report["total_ms"] = chain.run_ms();
      text += fmt::format("{} repeats: {:.4g} ms\n", chain.repeats_run(), chain.run_ms());
    }
    if (!job_.options.json) job_.print(text);
  }

  Json sweep(std::span<const Variant> variants, const std::vector<ShaderSource>& files, Outputs& outputs) const {
    const std::vector<Trial> trials = run_sweep(variants, files, options_, *arrays_, outputs, job_);
    if (trials[0].outcome == Trial::Outcome::Failed) fail("{}", trials[0].reason);

    using enum Table::Align;
    Table table({Left, Right, Right, Left});
    table.add({"values", "ms", "GB/s", "result"});
    Json report{{"device", job_.gpu().info().name}, {"kernel", files[0].name}};
    for (const auto& [variant, outcome, reason, ms, bytes] : trials) {
      const std::string result = std::array{"same", "different", "failed"}.at(static_cast<std::size_t>(outcome));
      Json row{{"values", Json::object()}, {"result", result}};
      for (const auto& [name, value] : variant->values) row["values"][name] = value;
      if (outcome == Trial::Outcome::Failed) {
        table.add({variant->label(), "", "", result});
        job_.log.notice(fmt::format("{}: {}", variant->label(), reason));
      } else {
        row.update({{"median_ms", ms}, {"gb_per_second", gb_per_second(bytes, ms)}});
        table.add(
            {variant->label(), fmt::format("{:.4g}", ms), fmt::format("{:.4g}", gb_per_second(bytes, ms)), result});
      }
      if (!reason.empty()) row["reason"] = reason;
      report["sweep"].push_back(row);
    }
    if (!job_.options.json) job_.print(table.render());
    const auto wrong = std::ranges::find(trials, Trial::Outcome::Different, &Trial::outcome);
    if (wrong == trials.end()) return report;
    if (job_.options.json) job_.print(json_line(report));
    fail("with {}, {}", wrong->variant->label(), wrong->reason);
  }

  const RunOptions& options_;
  Job& job_;
  std::optional<OpenArrays> arrays_;
};

// A mistake is reported, and the watch goes on.
void watch(Runner& runner, const std::vector<std::string>& paths, Job& job) {
  using Shaders = std::vector<std::shared_ptr<const CompiledShader>>;
  const auto compile = [&](const std::vector<ShaderSource>& files) {
    Shaders shaders;
    for (const Pass& pass : runner.passes_of(files)) shaders.push_back(pass.shader);
    return shaders;
  };
  const Reloader<Shaders> reloader(read_shaders(paths, job.call), compile, Shaders());
  for (std::optional<std::size_t> seen;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    throw_if_cancelled(job.call.stop);
    const auto state = reloader.state();
    if (std::exchange(seen, state.change) == state.change) continue;
    try {
      if (!state.error.empty()) fail("{}", state.error);
      runner.run(read_shaders(paths, job.call));
      job.log.notice(fmt::format("{} ran; waiting for the next save", join(paths, ", ")));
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
  const std::vector<std::string> paths = kernel_paths(options, job.call);
  check_overwrites(options, paths, job.call);
  Runner runner(options, job);
  if (options.watch) {
    watch(runner, paths, job);
  } else {
    runner.run(read_shaders(paths, job.call));
  }
}

}  // namespace gpuc

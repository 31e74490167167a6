#include "cli/run.hpp"

#include <map>

#include "cli/subcommands.hpp"

namespace gpuc {
namespace {

void declare_global_options(Options& add, GlobalOptions& options) {
  add.group("Global options");
  add.value("--device", "D", "auto, gpu, vulkan, cpu, an index or part of a name (or GPUC_DEVICE)",
            [&](const std::string& text) { options.device = DeviceRequest::parse(text); });
  add.value("--max-memory", "SIZE", "Use at most this much device memory, such as 512M", [&](const std::string& text) {
    options.max_memory = parse_size(text);
    if (!options.max_memory) fail_usage("expected a size such as 512M or 2G, not '{}'", text);
  });
  add.flag("--verify", "Check the result against float64 on the CPU", options.verify);
  add.flag_or_value("--profile", "Time each stage: on stderr, or as a Chrome trace in FILE",
                    [&](const std::string& file) {
                      options.profile = true;
                      if (!file.empty()) options.trace_file = file;
                    });
  add.flag("--json", "Report as JSON on stdout", options.json);
  add.flag("-q,--quiet", "Print errors only", [&] { options.verbosity = Verbosity::Quiet; });
  add.flag("-v,--verbose", "Say which device and kernel ran, and why", [&] { options.verbosity = Verbosity::Verbose; });
}

void parse_and_run(const std::vector<std::string>& arguments, const Invocation& call) {
  GlobalOptions options;
  if (const auto device = call.variable("GPUC_DEVICE")) options.device = DeviceRequest::parse(*device);

  CommandLine line("gpuc: GPU compute for the shell, on any vendor's card", "gpuc " GPUC_VERSION,
                   "  gpuc imgproc --brightness 0.6 in.png out.png\n"
                   "  gpuc matmul --n 4096 --bench\n"
                   "  gpuc devices");
  Options top = line.top();
  declare_global_options(top, options);
  std::map<std::string, Command> commands;
  for (const Subcommand& subcommand : {imgproc_subcommand(), matmul_subcommand(), pendulum_subcommand(),
                                       view_subcommand(), run_subcommand(), calc_subcommand(), devices_subcommand()}) {
    Options own = line.subcommand(subcommand.name, subcommand.summary, subcommand.usage, subcommand.examples);
    commands[subcommand.name] = subcommand.declare(own);
    declare_global_options(own, options);
  }

  const CommandLine::Outcome outcome = line.parse(arguments);
  if (outcome.subcommand.empty()) return call.print(outcome.text);
  Log log(call.err, options.verbosity);
  run_locally(options, call, log, commands.at(outcome.subcommand));
}

}  // namespace

ExitCode run_gpuc(const std::vector<std::string>& arguments, const Invocation& call) {
  Log log(call.err, Verbosity::Quiet);
  try {
    parse_and_run(arguments, call);
    return ExitCode::Success;
  } catch (const AlreadyReported&) {
    return ExitCode::Failed;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::ClosedPipe) return ExitCode::ClosedPipe;
    if (error.kind() == ErrorKind::Cancelled) return ExitCode::Cancelled;
    log.error(error.what());
    if (error.kind() == ErrorKind::Usage) return ExitCode::Usage;
    if (error.kind() == ErrorKind::Device) return ExitCode::NoDevice;
  } catch (const std::bad_alloc&) {
    log.error("out of memory");
  } catch (const std::exception& error) {
    log.error(error.what());
  }
  return ExitCode::Failed;
}

}  // namespace gpuc

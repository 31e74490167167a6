#include "cli/program.hpp"

#include <map>

#include "cli/subcommands.hpp"
#include "serve/client.hpp"

namespace gpuc {
namespace {

void declare_global_options(Options& add, GlobalOptions& options) {
  add.group("Global options");
  add.value("--device", "D", "auto, gpu, vulkan, cpu, an index or part of a name (or GPUC_DEVICE)",
            [&](const std::string& text) { options.device = DeviceRequest::parse(text); });
  add.offer({"auto", "gpu", "vulkan", "cpu"});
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
  add.flag("--no-server", "Ignore a running gpuc serve", options.no_server);
  add.flag("-q,--quiet", "Print errors only", [&] { options.verbosity = Verbosity::Quiet; });
  add.flag("-v,--verbose", "Say which device and kernel ran, and why", [&] { options.verbosity = Verbosity::Verbose; });
}

serve::ParsedCommand command_to_print(const std::string& text) {
  return {std::make_shared<GlobalOptions>(), [text](Job& job) { job.print(text); }, true};
}

bool mentions_buffer(std::string_view word) {
  return word.starts_with('@') || word.starts_with("-o@") || word.find("=@") != std::string_view::npos ||
         word.find(",@") != std::string_view::npos;
}

}  // namespace

serve::ParsedCommand parse_command(const std::vector<std::string>& arguments, const Invocation& call) {
  const auto owned_options = std::make_shared<GlobalOptions>();
  GlobalOptions& options = *owned_options;
  if (const auto device = call.variable("GPUC_DEVICE")) options.device = DeviceRequest::parse(*device);

  CommandLine line("gpuc: GPU compute for the shell, on any vendor's card", "gpuc " GPUC_VERSION,
                   "  gpuc imgproc --brightness 0.6 in.png out.png\n"
                   "  gpuc matmul --n 4096 --bench\n"
                   "  gpuc devices");
  Options top = line.top();
  declare_global_options(top, options);
  std::map<std::string, Command> commands;
  for (const Subcommand& subcommand :
       {imgproc_subcommand(), info_subcommand(), compare_subcommand(), matmul_subcommand(), pendulum_subcommand(),
        view_subcommand(), run_subcommand(), calc_subcommand(), serve_subcommand(), buffer_subcommand(),
        devices_subcommand()}) {
    Options own = line.subcommand(subcommand.name, subcommand.summary, subcommand.usage, subcommand.examples,
                                  subcommand.common_options);
    if (std::ranges::count(arguments, subcommand.name) == 0) continue;  // Its options would only cost time.
    commands[subcommand.name] = subcommand.declare(own);
    declare_global_options(own, options);
  }

  if (arguments.size() > 1 && arguments[0] == "--complete")
    return command_to_print(line.complete(std::span(arguments).subspan(1), call));
  const auto named = std::ranges::find_if(arguments, [&](const std::string& word) { return commands.contains(word); });
  if (named != arguments.end() && commands.at(*named).check_words) commands.at(*named).check_words(arguments, call);
  const CommandLine::Outcome outcome = line.parse(arguments);
  if (outcome.subcommand.empty()) return command_to_print(outcome.text);
  const Command& command = commands.at(outcome.subcommand);
  const bool uses_buffers = outcome.subcommand == "buffer" || std::ranges::any_of(arguments, mentions_buffer);
  // A profile is taken locally, since a server's device cannot tell one job's kernels from another's.
  const bool stays_local = options.no_server || options.device.kind == DeviceRequest::Kind::Cpu ||
                           (options.profile && !uses_buffers) || (command.stays_local && command.stays_local(call));
  return {owned_options, command.work, stays_local, uses_buffers,
          command.runs_user_code && command.runs_user_code(call)};
}

ExitCode run_gpuc(const std::vector<std::string>& arguments, const Invocation& call) {
  return reporting_errors(call, [&] {
    const serve::ParsedCommand command = parse_command(arguments, call);
    Log log(call.err, command.options->verbosity);
    if (!command.stays_local) {
      if (const std::optional<ExitCode> code = serve::forward(arguments, call, log)) return *code;
    }
    run_job(*command.options, call, command.work);
    return ExitCode::Success;
  });
}

}  // namespace gpuc

#include "cli/program.hpp"
#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "serve/command.hpp"

namespace gpuc {
namespace {

Command declare_serve(Options& add) {
  const auto options = std::make_shared<serve::ServeOptions>();
  add.value("--idle", "SECONDS", "Exit after this long with no job and no buffer; default 1800, and 0 is never",
            [options](const std::string& text) { options->idle_seconds = parse_between(text, 0, 1e9); });
  add.flag("--detach", "Return once the server is ready, and leave it running", options->detach);
  add.flag("--status", "Show the device, jobs, buffers and cache hits", options->status);
  add.flag("--stop", "Stop the server, cancel its jobs and free its buffers", options->stop);
  add.flag("--worker", "Be one of a server's worker processes; only a server gives this", options->is_worker);
  return {[options](Job& job) { serve::run_serve(*options, parse_command, job); }, always_local};
}

}  // namespace

Subcommand serve_subcommand() {
  return {"serve", "Keep the device warm for later commands",
          "  gpuc serve [--idle SECONDS] [--detach]\n"
          "  gpuc serve --status | --stop",
          "  gpuc serve --detach\n"
          "  gpuc serve --status\n"
          "  gpuc serve --stop",
          declare_serve};
}

}  // namespace gpuc

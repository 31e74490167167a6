#pragma once

#include "serve/executor.hpp"

namespace gpuc::serve {

struct ServeOptions {
  double idle_seconds = 1800;
  bool detach = false;
  bool status = false;
  bool stop = false;
  bool is_worker = false;
};

void run_serve(const ServeOptions& options, const CommandParser& parse_command, Job& job);

}  // namespace gpuc::serve

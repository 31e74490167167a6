#pragma once

#include "serve/host.hpp"

namespace gpuc::serve {

struct ServeOptions {
  double idle_seconds = 1800;
  bool detach = false;
  bool status = false;
  bool stop = false;
  bool is_worker = false;
};

void run_serve(const ServeOptions& options, const Interpreter& interpret, Job& job);

}  // namespace gpuc::serve

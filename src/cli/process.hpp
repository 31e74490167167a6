#pragma once

namespace gpuc {

/// The whole program, as `main` would be. It takes over the process's signals and standard streams.
int run_process(int argc, char** argv);

}  // namespace gpuc

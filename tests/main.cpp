// The entry point of gpuc_tests. docs/building.md says how to run it, and support/ has what the tests share.
// The tests in the suite "device" run on the Vulkan device that GPUC_TEST_DEVICE names, and the rest open none.
#define DOCTEST_CONFIG_IMPLEMENT
#include <csignal>

#include <doctest/doctest.h>

#include "cli/process.hpp"
#include "matmul/cpu.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

int main(int argc, char** argv) {
  // A server in this process starts its workers by running this program again.
  if (argc > 1 && std::string_view(argv[1]) == "serve") return gpuc::run_process(argc, argv);
  gpuc::matmul::steer_blas();
  std::signal(SIGPIPE, SIG_IGN);
  doctest::Context context(argc, argv);
  context.setOption("reporters", "tally");
  context.setOption("no-intro", true);
  const int status = context.run();
  const bool closed_cleanly = gpuc::test::close_shared_devices();
  return closed_cleanly && !gpuc::test::any_test_failed() ? status : 1;
}

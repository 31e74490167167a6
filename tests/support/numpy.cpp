#include "support/numpy.hpp"

#include "support/check.hpp"

namespace gpuc::test {
namespace {

// The script can import the modules in tests/support.
bool check_silent_python(const Sandbox& box, const std::string& arguments) {
  // NumPy may belong to any of several Pythons.
  const std::string find_python =
      "python=$(for one in $(type -aP python3); do "
      "$one -c 'import numpy, PIL' 2>/dev/null && echo $one && break; done)";
  if (!box.has_or_skip(find_python)) return false;
  const std::string modules = (source_folder() / "tests/support").string();
  const Outcome outcome = box.shell(find_python + "; PYTHONPATH='" + modules + "':$PYTHONPATH $python -B " + arguments);
  CHECK(outcome.out + outcome.err == "");
  CHECK(outcome.status == 0);
  return true;
}

}  // namespace

bool prepare_with_numpy(const Sandbox& box, const std::string& script) {
  constexpr std::string_view preamble = R"(
import json, os, subprocess
import numpy as np
from program import run_gpuc
np.seterr(all='ignore')
random = np.random.default_rng(1)
def save(**arrays):
    for name, array in arrays.items(): np.save(name + '.npy', array)
def gpuc(*words, input=None):
    return run_gpuc('-q', *words, input=input)
)";
  box.write("check.py", std::string(preamble) + script);
  return check_silent_python(box, "check.py");
}

void check_with_numpy(const std::string& script) {
  Sandbox box;
  box.environment["SAMPLES"] = source_folder() / "samples";
  prepare_with_numpy(box, script);
}

void check_with_python(const std::string& script) {
  const std::string tests = (source_folder() / "tests").string();
  check_silent_python(Sandbox(), "'" + tests + "/support/run_tests.py' '" + tests + "/" + script + "'");
}

}  // namespace gpuc::test

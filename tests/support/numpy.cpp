#include "support/numpy.hpp"

#include "support/check.hpp"

namespace gpuc::test {
namespace {

bool check_silent_python(const Sandbox& box, const std::string& arguments) {
  // NumPy may belong to any of several Pythons.
  const std::string find_python =
      "python=$(for one in $(type -aP python3); do "
      "$one -c 'import numpy, PIL' 2>/dev/null && echo $one && break; done)";
  if (!box.has_or_skip(find_python)) return false;
  const Outcome outcome = box.shell(find_python + "; $python " + arguments);
  CHECK(outcome.out + outcome.err == "");
  CHECK(outcome.status == 0);
  return true;
}

}  // namespace

bool prepare_with_numpy(const Sandbox& box, const std::string& script) {
  constexpr std::string_view preamble = R"(
import json, os, subprocess
import numpy as np
np.seterr(all='ignore')
random = np.random.default_rng(1)
def save(**arrays):
    for name, array in arrays.items(): np.save(name + '.npy', array)
def gpuc(*words, input=None):
    outcome = subprocess.run(['gpuc', '-q', *map(str, words)], input=input, capture_output=True, text=True)
    assert 'validation' not in outcome.stderr, outcome.stderr
    return outcome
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
  check_silent_python(Sandbox(), "-B '" + tests + "/support/run_tests.py' '" + tests + "/" + script + "'");
}

}  // namespace gpuc::test

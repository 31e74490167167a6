// libFuzzer's entry point.
// GPUC_FUZZ_TARGET names the target, and its seeds go into the folder that is the first argument.

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "fuzz/target.hpp"

namespace {

gpuc::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* name = std::getenv("GPUC_FUZZ_TARGET");
  for (const gpuc::fuzz::Target& target : gpuc::fuzz::all_targets()) {
    if (!name) std::cout << target.name << '\n';
    if (name && target.name == name) chosen = target;
  }
  if (name && !chosen.run) std::cerr << "there is no target " << name << '\n';
  if (!chosen.run) std::exit(name ? 2 : 0);
  const std::filesystem::path folder = *argc > 1 ? (*argv)[1] : "";
  if (!std::filesystem::is_directory(folder)) return 0;
  for (int number = 0; const std::string& seed : chosen.seeds())
    std::ofstream(folder / ("seed" + std::to_string(++number)), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpuc::fuzz::feed(chosen, gpuc::text_of({data, size}));
  return 0;
}
// NOLINTEND(readability-identifier-naming)

#include <random>

#include "base/text.hpp"
#include "fuzz/target.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

// The device's target has its counterpart in jpeg/codec_test.cpp.
TEST_CASE("each fuzz target accepts its seeds, and keeps its invariants when they are mutated") {
  std::mt19937 random(3);
  for (const fuzz::Target& target : fuzz::all_targets()) {
    if (target.needs_device) continue;
    for (const std::string& seed : target.seeds()) {
      INFO(std::string(target.name), ": ", printable(seed.substr(0, 80)));
      CHECK_NOTHROW(target.run(seed));
      for (int round = 0; round < 20; ++round) {
        std::string scrambled = seed;
        scrambled[random() % seed.size()] = seed[random() % seed.size()];
        CHECK_NOTHROW(fuzz::feed(target, scrambled));
      }
    }
  }
}

}  // namespace
}  // namespace gpuc::test

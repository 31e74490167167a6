#pragma once

#include "run/results.hpp"

namespace gpuc::kernel {

/// One combination of the values that --sweep lists, as options for each pass.
struct Variant {
  std::vector<std::pair<std::string, std::string>> values;  ///< By name.
  std::vector<PassOptions> passes;

  /// Such as "WG=64 TILE=4".
  std::string label() const;
};

/// All the combinations, starting with each name's first value. A name that is not a constant of its kernel is a macro.
std::vector<Variant> variants_of(const RunOptions& options, std::span<const ShaderSource> files,
                                 ShaderCompiler& compiler);

/// The passes of the first variant that compiles. Throws if none does.
std::vector<Pass> translate_first(std::span<const Variant> variants, std::span<const ShaderSource> files,
                                  ShaderCompiler& compiler);

struct Trial {
  enum class Outcome { Same, Different, Failed };

  const Variant* variant;
  Outcome outcome = Outcome::Same;
  std::string reason = {};  ///< Unless it is Same.
  double median_ms = 0;     ///< Unless it Failed.
  std::size_t bytes = 0;
};

/// Runs and times each variant, and compares its results with --expect or else with those of the first that ran.
/// That first one's are written to `outputs`. Gives those with the same results first, and the fastest of them first.
std::vector<Trial> run_sweep(std::span<const Variant> variants, std::span<const ShaderSource> files,
                             const RunOptions& options, const OpenArrays& arrays, Outputs& outputs, Job& job);

}  // namespace gpuc::kernel

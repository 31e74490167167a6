#include "run/sweep.hpp"

#include <tuple>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc::kernel {
namespace {

// A bit for each of a pass's sweeps, which is set if that one is of a macro.
using MacroMask = std::size_t;

void apply_value(PassOptions& pass, const std::string& name, const std::string& value, bool is_macro) {
  std::erase_if(pass.defines, [&](const Define& define) { return define.name == name; });
  std::erase_if(pass.settings, [&](const auto& setting) { return setting.first == name; });
  if (is_macro) {
    pass.defines.push_back({name, value});
  } else {
    pass.settings.emplace_back(name, value);
  }
}

// Each name gets its value at `index`, or its last.
PassOptions with_values_at(std::size_t index, PassOptions pass, MacroMask macros) {
  for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
    const auto& [name, values] = pass.sweeps[i];
    apply_value(pass, name, values[std::min(index, values.size() - 1)], (macros >> i & 1) != 0);
  }
  return pass;
}

// Null if it does not compile.
std::shared_ptr<const CompiledShader> try_compiling(const PassOptions& pass, const ShaderSource& file,
                                                    ShaderCompiler& compiler) {
  try {
    return compiler.compile(as_kernel(file, pass), pass.defines);
  } catch (const Error&) {
    return nullptr;
  }
}

// A kernel may compile only with its macros defined, and only with its constants' names left alone. So each choice of
// macros is tried until one leaves the other names as constants.
MacroMask find_macros(const PassOptions& pass, const ShaderSource& file, ShaderCompiler& compiler) {
  const MacroMask all = (MacroMask{1} << pass.sweeps.size()) - 1;
  for (MacroMask macros = 0; macros < all; ++macros) {
    // A list may well start or end with a value that is too much.
    auto shader = try_compiling(with_values_at(0, pass, macros), file, compiler);
    if (!shader) shader = try_compiling(with_values_at(SIZE_MAX, pass, macros), file, compiler);
    bool fits = shader != nullptr;
    for (std::size_t i = 0; fits && i < pass.sweeps.size(); ++i) {
      const std::string& name = pass.sweeps[i].name;
      fits = (macros >> i & 1) != 0 || find_constant(shader->reflection, name) || find_slot(shader->reflection, name);
    }
    if (fits) return macros;
  }
  return all;
}

// A mistyped name would otherwise be timed as if it did something.
void require_effect(const PassOptions& first, const Sweep& sweep, const ShaderSource& file, ShaderCompiler& compiler) {
  const auto reference = try_compiling(first, file, compiler);
  if (!reference) return;
  for (const std::string& value : sweep.values) {
    PassOptions other = first;
    apply_value(other, sweep.name, value, true);
    const auto shader = try_compiling(other, file, compiler);
    if (!shader || shader->digest != reference->digest) return;
  }
  fail("{}: '{}' is neither a constant nor a macro that changes it. It declares {}", file.name, sweep.name,
       kernel::describe(reference->reflection));
}

// On the host, as they are stored, by name.
std::map<std::string, AnnotatedArray> results_of(const Chain& chain, const RunOptions& options) {
  std::map<std::string, AnnotatedArray> results;
  for (const KernelFile& file : options.files) {
    if (!file.output || file.expected) continue;
    const AnnotatedArray values = chain.fetch(file.name, chain.bindings().stored_type(file.name));
    results.emplace(file.name, values.values().to_host());
  }
  return results;
}

// Gives the message of a failed job, and passes other errors on.
template <class Work>
std::string failure_of(const Work& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    return error.what();
  }
}

}  // namespace

std::string Variant::label() const {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{}={}", name, value));
  return join(parts, " ");
}

std::vector<Variant> variants_of(const RunOptions& options, std::span<const ShaderSource> files,
                                 ShaderCompiler& compiler) {
  std::size_t count = 1;
  for (const PassOptions& pass : options.passes) {
    for (const Sweep& sweep : pass.sweeps) {
      count *= sweep.values.size();
      if (count > max_sweep_combinations) fail_usage("--sweep makes more than {} combinations", max_sweep_combinations);
    }
  }
  std::vector<Variant> variants{{{}, options.passes}};
  for (std::size_t index = 0; index < options.passes.size(); ++index) {
    const PassOptions& pass = options.passes[index];
    const MacroMask macros = find_macros(pass, files[index], compiler);
    for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
      const Sweep& sweep = pass.sweeps[i];
      const bool is_macro = (macros >> i & 1) != 0;
      if (is_macro) require_effect(with_values_at(0, pass, macros), sweep, files[index], compiler);
      for (const Variant& shorter : std::exchange(variants, {})) {
        for (const std::string& value : sweep.values) {
          Variant& variant = variants.emplace_back(shorter);
          variant.values.emplace_back(sweep.name, value);
          apply_value(variant.passes[index], sweep.name, value, is_macro);
        }
      }
    }
  }
  return variants;
}

std::vector<Pass> translate_first(std::span<const Variant> variants, std::span<const ShaderSource> files,
                                  ShaderCompiler& compiler) {
  for (const Variant& variant : variants.first(variants.size() - 1)) {
    std::vector<Pass> passes;
    if (failure_of([&] { passes = translate(variant.passes, files, compiler); }).empty()) return passes;
  }
  return translate(variants.back().passes, files, compiler);
}

std::vector<Trial> run_sweep(std::span<const Variant> variants, std::span<const ShaderSource> files,
                             const RunOptions& options, const OpenArrays& arrays, Outputs& outputs, Job& job) {
  std::vector<Trial> trials;
  const Variant* first = nullptr;
  std::map<std::string, AnnotatedArray> reference;
  for (const Variant& variant : variants) {
    Trial& trial = trials.emplace_back(Trial{&variant, Trial::Outcome::Failed});
    std::optional<Chain> chain;
    trial.reason = failure_of([&] {
      chain.emplace(options, translate(variant.passes, files, job.runtime.compiler()), arrays, job);
      chain->run();
    });
    if (!trial.reason.empty()) continue;

    const bool is_first = !first;
    if (is_first) {
      first = &variant;
      reference = results_of(*chain, options);
      outputs.prepare(chain->bindings());
      outputs.write(*chain);
    }
    trial.reason = failure_of([&] {
      check_expected(*chain, options, arrays);
      if (is_first) return;
      with_context("against " + first->label(), [&] {
        for (const auto& [name, values] : results_of(*chain, options))
          compare(name, values, reference.at(name), options.tolerance);
      });
    });
    trial.outcome = trial.reason.empty() ? Trial::Outcome::Same : Trial::Outcome::Different;
    // The device's clocks fall while the host compiles and compares, so each variant warms it up.
    trial.median_ms = chain->measure(true).repeat_ms;
    trial.bytes = chain->bindings().bytes_moved();
  }
  std::ranges::sort(trials, {}, [](const Trial& one) { return std::tie(one.outcome, one.median_ms, one.variant); });
  return trials;
}

}  // namespace gpuc::kernel

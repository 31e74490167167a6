#include "shader/glsl.hpp"

#include <deque>
#include <memory>

#include <shaderc/shaderc.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "shader/zero_variables.hpp"

namespace gpuc {
namespace {

// Raise this when the options in compile_glsl change.
constexpr std::uint64_t options_revision = 1;
constexpr std::size_t max_include_depth = 64;

class Includer final : public shaderc::CompileOptions::IncluderInterface {
 public:
  Includer(const ShaderSource& root, std::vector<Dependency>& dependencies)
      : root_(root), dependencies_(dependencies) {}

  shaderc_include_result* GetInclude(const char* target, shaderc_include_type /*type*/, const char* from,
                                     std::size_t depth) override {
    const IncludeRequest request{target, from, origin_of(from)};
    Answer& answer = answers_.emplace_back();
    try {
      if (depth > max_include_depth)
        fail("includes are nested more than {} deep; is there a cycle?", max_include_depth);
      std::optional<ShaderSource> source = resolve_include(request, root_.folder);
      if (!source) fail("cannot find {}", target);
      answer.source = *std::move(source);
      dependencies_.push_back({request, digest_of(bytes_of(answer.source.text))});
    } catch (const Error& error) {
      answer.source.text = error.what();  // To shaderc, a result with no name is an error message.
    }
    const ShaderSource& source = answer.source;
    answer.result = {source.name.data(), source.name.size(), source.text.data(), source.text.size(), nullptr};
    return &answer.result;
  }

  void ReleaseInclude(shaderc_include_result* /*result*/) override {}

 private:
  struct Answer {
    ShaderSource source;
    shaderc_include_result result{};
  };

  ShaderSource::Origin origin_of(std::string_view name) const {
    for (const Answer& answer : answers_) {
      if (answer.source.name == name) return answer.source.origin;
    }
    return root_.origin;
  }

  const ShaderSource& root_;
  std::vector<Dependency>& dependencies_;
  std::deque<Answer> answers_;
};

// The first error is the one to mend; those after it mostly follow from it.
std::string first_error(const std::string& name, std::string_view log) {
  constexpr std::string_view marker = " error: ";
  for (const std::string_view line : split(log, '\n')) {
    const std::size_t at = line.find(marker);
    if (at == std::string_view::npos) continue;
    std::string_view message = trim(line.substr(at + marker.size()));
    if (message.starts_with("'' :")) message = trim(message.substr(4));
    return fmt::format("{} {}", line.substr(0, at), message);
  }
  return fmt::format("{}: {}", name, trim(log));
}

void configure(shaderc::CompileOptions& options, const ShaderSource& source, const std::vector<Define>& defines,
               std::vector<Dependency>& dependencies) {
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  // Drivers optimise for themselves, and shaderc's optimiser would drop the names and unused bindings that we reflect.
  options.SetOptimizationLevel(shaderc_optimization_level_zero);
  options.SetIncluder(std::make_unique<Includer>(source, dependencies));
  if (source.text.find("#version") == std::string::npos) options.SetForcedVersionProfile(460, shaderc_profile_none);
  for (const Define& define : defines) options.AddMacroDefinition(define.name, define.value);
}

}  // namespace

Spirv compile_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  Spirv spirv;
  shaderc::CompileOptions options;
  configure(options, source, defines, spirv.dependencies);
  const shaderc::Compiler compiler;
  const auto result = compiler.CompileGlslToSpv(source.text, shaderc_compute_shader, source.name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    fail("{}", first_error(source.name, result.GetErrorMessage()));
  }
  spirv.words.assign(result.cbegin(), result.cend());
  if (source.zeroes_variables) spirv.words = with_zeroed_variables(spirv.words);
  return spirv;
}

std::string preprocess_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  std::vector<Dependency> ignored;
  shaderc::CompileOptions options;
  configure(options, source, defines, ignored);
  const auto result =
      shaderc::Compiler().PreprocessGlsl(source.text, shaderc_compute_shader, source.name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success)
    fail("{}", first_error(source.name, result.GetErrorMessage()));
  return {result.cbegin(), result.cend()};
}

Digest glsl_compiler_identity() { return Digest().add(GPUC_SHADERC_ID).add(options_revision); }

}  // namespace gpuc

#include "shader/glsl.hpp"

#include <deque>
#include <memory>

#include <shaderc/shaderc.h>

#include "base/fail.hpp"
#include "base/late_function.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "shader/zero_variables.hpp"

// A shared shaderc takes 15 ms to load and unload, and a warm cache has no use for it.
#ifdef GPUC_SHADERC_FILE
#define SHADERC(name) late_function<decltype(shaderc_##name)>(GPUC_SHADERC_FILE, "shaderc_" #name)
#else
#define SHADERC(name) shaderc_##name
#endif

namespace gpuc {
namespace {

// Raise this when the options in translate change.
constexpr std::uint64_t options_revision = 1;

class Includer {
 public:
  Includer(const ShaderSource& root, std::vector<Dependency>& dependencies)
      : root_(root), dependencies_(dependencies) {}

  shaderc_include_result* answer_to(const char* target, const char* from, std::size_t depth) {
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

// The output of `stage`, which compiles or preprocesses.
std::string translate(decltype(&shaderc_compile_into_spv) stage, const ShaderSource& source,
                      const std::vector<Define>& defines, std::vector<Dependency>& dependencies) {
  const auto owned = []<class T>(T* object, void (*release)(T*)) {
    if (!object) throw std::bad_alloc();
    return std::unique_ptr<T, void (*)(T*)>(object, release);
  };
  const auto options = owned(SHADERC(compile_options_initialize)(), SHADERC(compile_options_release));
  SHADERC(compile_options_set_target_env)(options.get(), shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  // Drivers optimise for themselves, and shaderc's optimiser would drop the names and unused bindings that we reflect.
  SHADERC(compile_options_set_optimization_level)(options.get(), shaderc_optimization_level_zero);
  if (source.text.find("#version") == std::string::npos)
    SHADERC(compile_options_set_forced_version_profile)(options.get(), 460, shaderc_profile_none);
  for (const auto& [name, value] : defines)
    SHADERC(compile_options_add_macro_definition)(options.get(), name.data(), name.size(), value.data(), value.size());
  Includer includer(source, dependencies);
  const auto include = [](auto* self, const char* target, int /*type*/, const char* from, std::size_t depth) {
    return static_cast<Includer*>(self)->answer_to(target, from, depth);
  };
  SHADERC(compile_options_set_include_callbacks)(
      options.get(), include, [](auto*, shaderc_include_result*) {}, &includer);

  const auto compiler = owned(SHADERC(compiler_initialize)(), SHADERC(compiler_release));
  const auto result = owned(stage(compiler.get(), source.text.data(), source.text.size(), shaderc_compute_shader,
                                  source.name.c_str(), "main", options.get()),
                            SHADERC(result_release));
  if (SHADERC(result_get_compilation_status)(result.get()) != shaderc_compilation_status_success)
    fail("{}", first_error(source.name, SHADERC(result_get_error_message)(result.get())));
  return {SHADERC(result_get_bytes)(result.get()), SHADERC(result_get_length)(result.get())};
}

}  // namespace

Spirv compile_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  Spirv spirv;
  const std::string code = translate(SHADERC(compile_into_spv), source, defines, spirv.dependencies);
  const std::span words = view_as<std::uint32_t>(bytes_of(code));
  spirv.words.assign(words.begin(), words.end());
  if (source.zeroes_variables) spirv.words = with_zeroed_variables(spirv.words);
  return spirv;
}

std::string preprocess_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  std::vector<Dependency> ignored;
  return translate(SHADERC(compile_into_preprocessed_text), source, defines, ignored);
}

Digest glsl_compiler_identity() { return Digest().add(GPUC_SHADERC_ID).add(options_revision); }

}  // namespace gpuc

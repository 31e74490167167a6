#include "shader/glsl.hpp"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <deque>
#include <memory>

#include <shaderc/shaderc.h>

#include "base/fail.hpp"
#include "base/late_function.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "shader/source_text.hpp"
#include "shader/spirv_file.hpp"

// A shared shaderc takes 15 ms to load and unload, and a warm cache has no use for it.
#ifdef GPUC_SHADERC_FILE
#define SHADERC(name) late_function<decltype(shaderc_##name)>(GPUC_SHADERC_FILE, "shaderc_" #name)
#else
#define SHADERC(name) shaderc_##name
#endif

namespace gpuc {
namespace {

// Raise this when the options in translate change.
constexpr std::uint64_t options_revision = 2;

// What is done to each file's text on its way to shaderc.
using Filter = std::string (*)(std::string_view);

std::string unchanged(std::string_view text) { return std::string(text); }

// An old preprocessor prints strings with their escapes resolved, so that where one ends is lost. These bytes pass
// through it in place of the two escapes that matter.
constexpr char hidden_quote = '\1';
constexpr char hidden_backslash = '\2';

std::string with_escapes_hidden(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const bool is_quote = text.starts_with(R"(\")");
    if (is_quote || text.starts_with(R"(\\)")) {
      result += is_quote ? hidden_quote : hidden_backslash;
      text.remove_prefix(2);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string with_escapes_shown(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == hidden_quote) {
      result += R"(\")";
    } else if (c == hidden_backslash) {
      result += R"(\\)";
    } else {
      result += c;
    }
  }
  return result;
}

// Answers shaderc's requests for included files, and owns each answer until the compilation ends.
class Includer {
 public:
  Includer(const ShaderSource& root, Filter filter, std::vector<Dependency>& dependencies)
      : root_(root), filter_(filter), dependencies_(dependencies) {}

  shaderc_include_result* answer_to(const char* target, const char* from, std::size_t depth) {
    const ShaderSource& includer = labelled(from);
    const IncludeRequest request{target, includer.name, includer.origin};
    Answer& answer = answers_.emplace_back();
    try {
      if (depth > max_include_depth)
        fail("includes are nested more than {} deep; is there a cycle?", max_include_depth);
      std::optional<ShaderSource> source = resolve_include(request, root_.folder);
      if (!source) fail("cannot find {}", target);
      answer.source = *std::move(source);
      dependencies_.push_back({request, digest_of(bytes_of(answer.source.text))});
      answer.source.text = filter_(answer.source.text);
    } catch (const Error& error) {
      answer.source.text = error.what();  // To shaderc, a result with no name is an error message.
    }
    const ShaderSource& source = answer.source;
    answer.label = line_label_of(source.name);
    answer.result = {answer.label.data(), answer.label.size(), source.text.data(), source.text.size(), nullptr};
    return &answer.result;
  }

 private:
  struct Answer {
    ShaderSource source;
    std::string label;
    shaderc_include_result result{};
  };

  const ShaderSource& labelled(std::string_view label) const {
    for (const Answer& answer : answers_) {
      if (answer.label == label) return answer.source;
    }
    return root_;
  }

  const ShaderSource& root_;
  Filter filter_;
  std::vector<Dependency>& dependencies_;
  std::deque<Answer> answers_;
};

// The first error is the one to fix; those after it mostly follow from it.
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

void set_language(shaderc_compile_options* options, const ShaderSource& source) {
  if (source.language == ShaderSource::Language::Hlsl) {
    SHADERC(compile_options_set_source_language)(options, shaderc_source_language_hlsl);
    // glslang 12 marks HLSL's buffers as BufferBlock, which is invalid after Vulkan 1.1's SPIR-V.
    SHADERC(compile_options_set_target_env)(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    return;
  }
  if (source.text.find("#version") == std::string::npos)
    SHADERC(compile_options_set_forced_version_profile)(options, 460, shaderc_profile_none);
  if (!source.allows_opengl) return;
  SHADERC(compile_options_set_auto_bind_uniforms)(options, true);
#ifdef GPUC_SHADERC_RELAXES_RULES
  SHADERC(compile_options_set_vulkan_rules_relaxed)(options, true);
#endif
}

// The output of `stage`, which compiles or preprocesses.
std::string translate(decltype(&shaderc_compile_into_spv) stage, Filter filter, const ShaderSource& source,
                      const std::vector<Define>& defines, std::vector<Dependency>& dependencies) {
  const auto owned = []<class T>(T* object, void (*release)(T*)) {
    if (!object) throw std::bad_alloc();
    return std::unique_ptr<T, void (*)(T*)>(object, release);
  };
  const auto options = owned(SHADERC(compile_options_initialize)(), SHADERC(compile_options_release));
  SHADERC(compile_options_set_target_env)(options.get(), shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  // Drivers optimise for themselves, and shaderc's optimiser would drop the names and unused bindings that we reflect.
  SHADERC(compile_options_set_optimization_level)(options.get(), shaderc_optimization_level_zero);
  set_language(options.get(), source);
  for (const auto& [name, value] : defines)
    SHADERC(compile_options_add_macro_definition)(options.get(), name.data(), name.size(), value.data(), value.size());
  Includer includer(source, filter, dependencies);
  const auto include = [](auto* self, const char* target, int /*type*/, const char* from, std::size_t depth) {
    return static_cast<Includer*>(self)->answer_to(target, from, depth);
  };
  SHADERC(compile_options_set_include_callbacks)(
      options.get(), include, [](auto*, shaderc_include_result*) {}, &includer);

  // A first line of #! is for the system. It becomes a comment, so that lines keep their numbers.
  std::string text = filter(source.text);
  if (text.starts_with("#!")) text.replace(0, 2, "//");
  // If glslang runs out of memory it keeps a global lock, which releasing a compiler would wait for. So none is
  // released.
  static shaderc_compiler* const compiler = SHADERC(compiler_initialize)();
  static std::atomic<bool> has_failed = false;
  if (!compiler || has_failed) throw std::bad_alloc();
  shaderc_compilation_result* raw_result = nullptr;
  try {
    raw_result = stage(compiler, text.data(), text.size(), shaderc_compute_shader, line_label_of(source.name).c_str(),
                       source.entry.empty() ? "main" : source.entry.c_str(), options.get());
  } catch (const std::bad_alloc&) {
    has_failed = true;
    throw;
  }
  const auto result = owned(raw_result, SHADERC(result_release));
  if (SHADERC(result_get_compilation_status)(result.get()) != shaderc_compilation_status_success)
    fail("{}", first_error(source.name, SHADERC(result_get_error_message)(result.get())));
  return {SHADERC(result_get_bytes)(result.get()), SHADERC(result_get_length)(result.get())};
}

// The functions that have a numthreads attribute, in HLSL that has been preprocessed.
std::vector<std::string> hlsl_entry_points(std::string_view text) {
  std::vector<std::string> names;
  std::string_view previous;
  bool has_attribute = false;
  for (const std::string_view word : words_in(text)) {
    if (previous == "void" && std::exchange(has_attribute, false)) names.emplace_back(word);
    has_attribute |= lower_case(word) == "numthreads";
    previous = word;
  }
  return names;
}

// Given the name of a function that is not there, glslang makes a kernel that does nothing. So the name is checked.
ShaderSource with_hlsl_entry_point(ShaderSource source, const std::vector<Define>& defines) {
  const std::vector<std::string> names = hlsl_entry_points(preprocess_glsl(source, defines));
  if (names.empty()) fail("{}: no function has a [numthreads] attribute", source.name);
  source.entry = with_context(source.name, [&] { return choose_entry_point(names, source.entry); });
  return source;
}

}  // namespace

Spirv compile_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  const bool is_hlsl = source.language == ShaderSource::Language::Hlsl;
  ShaderSource prepared = is_hlsl ? with_hlsl_entry_point(source, defines) : source;
  std::vector<Define> macros = defines;
  if (!is_hlsl && !source.entry.empty() && source.entry != "main") {
    macros.push_back({"main", "gpuc_unused_main"});
    prepared.text += fmt::format("\n#undef main\nvoid main() {{ {}(); }}\n", std::exchange(prepared.entry, ""));
  }

  Spirv spirv;
  const std::string code = translate(SHADERC(compile_into_spv), unchanged, prepared, macros, spirv.dependencies);
  const std::span words = view_as<std::uint32_t>(bytes_of(code));
  spirv.words.assign(words.begin(), words.end());
  // glslang accepts HLSL that Vulkan cannot express, so its output is trusted no more than another compiler's.
  if (is_hlsl) spirv.words = with_context(source.name, [&] { return load_spirv(bytes_of(code), {}); });
  return spirv;
}

std::string preprocess_glsl(const ShaderSource& source, const std::vector<Define>& defines) {
  std::vector<Dependency> ignored;
  return with_escapes_shown(
      translate(SHADERC(compile_into_preprocessed_text), with_escapes_hidden, source, defines, ignored));
}

bool takes_loose_uniforms() {
#ifdef GPUC_SHADERC_RELAXES_RULES
  return true;
#else
  return false;
#endif
}

Digest glsl_compiler_identity() { return Digest().add(GPUC_SHADERC_ID).add(options_revision); }

}  // namespace gpuc

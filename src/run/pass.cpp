#include "run/pass.hpp"

#include <charconv>

#include "array/convert.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "shader/spirv_file.hpp"

namespace gpuc::kernel {
namespace {

// None unless it is a regular file that starts with #!.
std::vector<std::string> shebang_words(const std::string& path, const Invocation& call) {
  constexpr std::size_t longest_line = 256;  // Linux reads no more.
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(call.resolve(path), ignored)) return {};
  Input input = call.open(path);
  const std::string_view start = text_of(input.peek(longest_line));
  if (!start.starts_with("#!")) return {};
  std::vector<std::string> words;
  for (const std::string_view word : split(trim(start.substr(0, start.find('\n'))), ' '))
    words.emplace_back(word.starts_with("--then=") ? word.substr(word.find('=') + 1) : word);
  return words;
}

ShaderSource::Language language_of(const ShaderSource& file) {
  const std::string extension = extension_of(file.name);
  if (looks_like_spirv(bytes_of(file.text)) || extension == "spv") return ShaderSource::Language::Spirv;
  if (extension == "wgsl" || extension == "slang") {
    fail("{}: compile it to SPIR-V first, with {}", file.name, extension == "wgsl" ? "naga or tint" : "slangc");
  }
  const bool is_from_unity = extension == "compute" && file.text.find("numthreads") != std::string::npos;
  return extension == "hlsl" || is_from_unity ? ShaderSource::Language::Hlsl : ShaderSource::Language::Glsl;
}

}  // namespace

std::vector<std::string> kernel_paths(const RunOptions& options, const Invocation& call) {
  std::vector<std::string> paths;
  paths.reserve(options.passes.size());
  for (const PassOptions& pass : options.passes) paths.push_back(pass.path);
  if (paths.size() == 1) return paths;
  for (const PassOptions& script : options.passes) {
    const std::vector<std::string> words = shebang_words(script.path, call);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::string& path = options.passes[i].path;
      if (path == script.path || std::ranges::count(words, path) == 0) continue;
      // The command may be a link to the script.
      const bool is_link = std::filesystem::is_symlink(call.resolve(script.path));
      const std::filesystem::path target =
          is_link ? std::filesystem::canonical(call.resolve(script.path)) : std::filesystem::path(script.path);
      paths[i] = target.parent_path() / path;
    }
  }
  return paths;
}

ShaderSource as_kernel(ShaderSource file, const PassOptions& options) {
  file.language = options.language ? *options.language : language_of(file);
  file.entry = options.entry;
  file.allows_opengl = true;
  if (file.language != ShaderSource::Language::Spirv) file.text = normalise_text(file.text);
  return file;
}

std::vector<Pass> translate(std::span<const PassOptions> options, std::span<const ShaderSource> files,
                            ShaderCompiler& compiler) {
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const ShaderSource source = as_kernel(files[i], options[i]);
    if (source.language == ShaderSource::Language::Spirv && !options[i].defines.empty())
      fail_usage("{} is SPIR-V, which has no macros, so -D cannot change it", source.name);
    passes.push_back({options[i], source, compiler.compile(source, options[i].defines)});
  }
  return passes;
}

const SpecializationConstant* find_constant(const Reflection& reflection, std::string_view name) {
  const auto found = std::ranges::find_if(reflection.constants, [&](const auto& one) { return one.is_called(name); });
  return found == reflection.constants.end() ? nullptr : &*found;
}

std::vector<Constant> constants_of(const Pass& pass) {
  std::vector<Constant> constants;
  for (const auto& [name, text] : pass.options.settings) {
    const SpecializationConstant* declared = find_constant(pass.reflection(), name);
    if (!declared) continue;
    const DType type = declared->type;
    const Array value = parse_numbers(name, text, type);
    if (value.shape()[0] != 1 || (size_of(type) != 4 && type != DType::Bool))
      fail("'{}' can be set only to one number, of 32 bits", name);
    Constant& constant = constants.emplace_back(Constant{name, value.bytes()[0] != 0});
    if (type == DType::I32) constant.value = value.values<std::int32_t>()[0];
    if (type == DType::U32) constant.value = value.values<std::uint32_t>()[0];
    if (type == DType::F32) constant.value = value.values<float>()[0];
  }
  return constants;
}

Array parse_numbers(const std::string& name, const std::string& text, DType dtype) {
  const std::vector<std::string_view> fields = split(text, ',');
  Array numbers(DType::F64, {fields.size()});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string field = lower_case(trim(fields[i]));
    std::optional<double> number = parse_number(field);
    if (field == "true") number = 1;
    if (field == "false") number = 0;
    std::uint32_t bits = 0;
    if (field.starts_with("0x") &&
        std::from_chars(field.data() + 2, field.data() + field.size(), bits, 16).ptr == field.data() + field.size())
      number = bits;
    if (!number) fail("{}={}: expected a number, or several with commas between", name, text);
    numbers.values<double>()[i] = *number;
  }
  return with_context(name + "=" + text, [&] { return convert(std::move(numbers), dtype); });
}

}  // namespace gpuc::kernel

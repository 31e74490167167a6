#include "shader/compiler.hpp"

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "shader/spirv_file.hpp"
#include "shader/spirv_passes.hpp"
#include "shader/zero_declarations.hpp"

namespace gpuc {
namespace {

// Raise this when the layout in serialise() changes.
constexpr std::uint64_t entry_revision = 2;

Digest key_of(const ShaderSource& source, const std::vector<Define>& defines) {
  Digest key = glsl_compiler_identity().add(entry_revision);
  key.add(source.name)
      .add(static_cast<std::uint64_t>(source.origin))
      .add(source.text)
      .add(static_cast<std::uint64_t>(source.language))
      .add(source.entry);
  for (const bool option : {source.allows_opengl, source.zeroes_variables, source.has_final_loop})
    key.add(option ? 1 : 0);
  for (const Define& define : defines) key.add(define.name).add(define.value);
  return key;
}

bool is_current(const Spirv& spirv, const ShaderSource& source) {
  return std::ranges::all_of(spirv.dependencies, [&](const Dependency& dependency) {
    const std::optional<ShaderSource> now = resolve_include(dependency.request, source.folder);
    return now && digest_of(bytes_of(now->text)) == dependency.text;
  });
}

Spirv spirv_of(const ShaderSource& source, const std::vector<Define>& defines) {
  Spirv spirv = source.language == ShaderSource::Language::Spirv
                    ? Spirv{with_context(source.name, [&] { return load_spirv(bytes_of(source.text), source.entry); })}
                    : compile_glsl(source, defines);
  if (source.zeroes_variables) {
    // The text as written has compiled by now, so any error has named the user's own words.
    ShaderSource initialised = source;
    const std::string text = preprocess_glsl(source, defines);
    initialised.text = with_declarations_initialised(text);
    if (initialised.text != text) spirv.words = compile_glsl(initialised, {}).words;
    spirv.words = with_zeroed_variables(spirv.words);
  }
  if (source.has_final_loop) spirv.words = with_final_loop(spirv.words);
  return spirv;
}

Bytes serialise(const Spirv& spirv) {
  Bytes bytes;
  append_integer<std::uint64_t>(bytes, spirv.dependencies.size());
  for (const auto& [request, text] : spirv.dependencies) {
    for (const std::string* field : {&request.target, &request.from}) {
      append_integer<std::uint64_t>(bytes, field->size());
      append(bytes, *field);
    }
    append_integer(bytes, static_cast<std::uint8_t>(request.origin));
    append_integer(bytes, text.high);
    append_integer(bytes, text.low);
  }
  append(bytes, bytes_of(std::span(spirv.words)));
  return bytes;
}

Spirv deserialise(ByteView bytes) {
  ByteReader reader(bytes);
  Spirv spirv;
  spirv.dependencies.resize(reader.read<std::uint64_t>());
  for (auto& [request, text] : spirv.dependencies) {
    for (std::string* field : {&request.target, &request.from})
      *field = text_of(reader.take(reader.read<std::uint64_t>()));
    request.origin = static_cast<ShaderSource::Origin>(reader.read<std::uint8_t>());
    text.high = reader.read<std::uint64_t>();
    text.low = reader.read<std::uint64_t>();
  }
  spirv.words.resize(reader.remaining() / sizeof(std::uint32_t));
  const MutableBytes words = mutable_bytes_of(std::span(spirv.words));
  std::ranges::copy(reader.take(words.size()), words.begin());
  return spirv;
}

}  // namespace

std::shared_ptr<const CompiledShader> ShaderCompiler::compile(const ShaderSource& source,
                                                              const std::vector<Define>& defines) {
  const Digest key = key_of(source, defines);
  return compiled_.get(key, [&](const std::shared_ptr<const CompiledShader>& known) {
    if (known && is_current(known->spirv, source)) return known;
    Spirv spirv = load_or_compile(key, source, defines);
    const Digest digest = digest_of(bytes_of(std::span(spirv.words)));
    Reflection reflection = with_context(source.name, [&] { return reflect(spirv.words); });
    return std::make_shared<const CompiledShader>(CompiledShader{std::move(spirv), digest, std::move(reflection)});
  });
}

std::pair<std::string, Bytes> ShaderCompiler::precompile(const ShaderSource& source,
                                                         const std::vector<Define>& defines) {
  return {key_of(source, defines).hex(), serialise(spirv_of(source, defines))};
}

Spirv ShaderCompiler::load_or_compile(const Digest& key, const ShaderSource& source,
                                      const std::vector<Define>& defines) const {
  if (const auto built_in = find_embedded(precompiled_, key.hex())) return deserialise(bytes_of(*built_in));
  if (const std::optional<Bytes> stored = cache_.load(key)) {
    if (Spirv spirv = deserialise(*stored); is_current(spirv, source)) return spirv;
  }
  Spirv spirv = profiled(profiler_, "compile GLSL", [&] { return spirv_of(source, defines); });
  cache_.store(key, serialise(spirv));
  return spirv;
}

}  // namespace gpuc

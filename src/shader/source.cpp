#include "shader/source.hpp"

#include "base/embedded.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/input.hpp"

namespace gpuc {

std::span<const EmbeddedFile> embedded_shaders();

namespace {

std::optional<ShaderSource> find_embedded_shader(const std::filesystem::path& path) {
  std::string name = path.lexically_normal();
  const std::optional<std::string_view> text = find_embedded(embedded_shaders(), name);
  if (!text) return std::nullopt;
  return ShaderSource{std::move(name), std::string(*text), ShaderSource::Origin::Embedded};
}

}  // namespace

ShaderSource ShaderSource::embedded(std::string_view name) {
  std::optional<ShaderSource> source = find_embedded_shader(name);
  if (!source) fail("{}: no such built-in shader", name);
  return *std::move(source);
}

ShaderSource ShaderSource::file(const std::filesystem::path& path) {
  return {path, read_text_file(path, path), Origin::File};
}

std::optional<ShaderSource> resolve_include(const IncludeRequest& request, const std::filesystem::path& folder) {
  const std::filesystem::path beside = std::filesystem::path(request.from).parent_path() / request.target;
  std::error_code ignored;
  if (request.origin == ShaderSource::Origin::File && std::filesystem::is_regular_file(folder / beside, ignored)) {
    return ShaderSource{beside, normalise_text(read_text_file(folder / beside, beside)), ShaderSource::Origin::File,
                        folder};
  }
  if (request.origin == ShaderSource::Origin::Embedded) {
    if (std::optional<ShaderSource> source = find_embedded_shader(beside)) return source;
  }
  return find_embedded_shader(request.target);
}

}  // namespace gpuc

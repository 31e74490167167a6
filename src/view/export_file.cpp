#include "view/export_file.hpp"

#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/json_depth.hpp"

namespace gpuc::view {
namespace {

using Value = nlohmann::json;

Value parse_json(std::string_view file) {
  if (file.size() > max_shadertoy_export_bytes)
    fail("an export may have at most {}", format_size(max_shadertoy_export_bytes));
  const std::string text = as_utf8(normalise_text(file));
  if (is_nested_deeper(text, max_shadertoy_export_depth))
    fail("it is nested more than {} deep", max_shadertoy_export_depth);
  try {
    return Value::parse(text);
  } catch (const Value::exception& error) {
    // After the library's own code for the error comes the text that it last read, which may be a whole shader.
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    fail("not valid JSON: {}", reason.substr(0, reason.find("; last read")));
  }
}

// Null if it is missing.
const Value& field(const Value& object, const char* key) {
  static const Value missing;
  return object.is_object() && object.contains(key) ? object[key] : missing;
}

// The site writes some booleans and ids as strings, and its API writes them plainly. Empty if it is missing.
std::string text_in(const Value& object, const char* key) {
  const Value& value = field(object, key);
  if (value.is_structured()) fail("expected '{}' to be text", key);
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string text_in(const Value& object, const char* key, const char* other_key) {
  return text_in(object, field(object, key).is_null() ? other_key : key);
}

const Value& choose_shader(const Value& root, const std::optional<std::string>& pick) {
  const Value& list = field(root, "shaders").is_array() ? root["shaders"] : root;
  std::vector<const Value*> shaders;
  const auto add = [&](const Value& item) {
    const Value& shader = field(item, "Shader").is_object() ? item["Shader"] : item;
    if (field(shader, "renderpass").is_array()) shaders.push_back(&shader);
  };
  if (list.is_array()) {
    std::ranges::for_each(list, add);
  } else {
    add(list);
  }
  if (shaders.empty()) fail("not an export from Shadertoy, since it has no list named 'renderpass'");
  if (shaders.size() == 1 && !pick) return *shaders[0];

  std::vector<std::string> names;
  std::vector<const Value*> matches;
  for (const Value* shader : shaders) {
    const std::string id = text_in(field(*shader, "info"), "id");
    const std::string name = text_in(field(*shader, "info"), "name");
    if (pick == id || pick == name) matches.push_back(shader);
    names.push_back(fmt::format("{} ({})", id, name));
  }
  if (matches.size() != 1) fail("choose one of its shaders with --pick: {}", join(names, ", "));
  return *matches[0];
}

// Each buffer has a fixed id, which is a number in the API and a string on the site.
std::optional<std::size_t> buffer_with_id(const std::string& id) {
  constexpr std::array<std::string_view, buffer_count> ids{"4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"};
  constexpr std::size_t first_number = 257;
  for (std::size_t buffer = 0; buffer < buffer_count; ++buffer) {
    if (id == ids.at(buffer) || id == std::to_string(first_number + buffer)) return buffer;
  }
  return std::nullopt;
}

// By its output's id, or else by a name such as "Buffer A" or "Buf A".
std::size_t buffer_drawn_by(const Value& pass) {
  for (const Value& output : field(pass, "outputs")) {
    if (const auto buffer = buffer_with_id(text_in(output, "id"))) return *buffer;
  }
  const std::string name = lower_case(text_in(pass, "name"));
  for (std::size_t buffer = 0; buffer < buffer_count; ++buffer) {
    if (name.ends_with(fmt::format(" {}", pass_names.at(buffer)))) return buffer;
  }
  fail("it is unclear which buffer the pass '{}' is", text_in(pass, "name"));
}

Channel channel_of(const Value& input, const ShaderSource& file) {
  const Value& sampler = field(input, "sampler");
  const std::string filter = text_in(sampler, "filter");
  Channel channel;
  if (filter == "nearest") channel.sampler.filter = Sampler::Filter::Nearest;
  if (filter == "mipmap") channel.sampler.filter = Sampler::Filter::Mipmap;
  if (text_in(sampler, "wrap") == "repeat") channel.sampler.wrap = Sampler::Wrap::Repeat;

  const std::string type = text_in(input, "type", "ctype");
  if (type == "keyboard") {
    channel.kind = Channel::Kind::Keyboard;
  } else if (type == "buffer") {
    const std::optional<std::size_t> buffer = buffer_with_id(text_in(input, "id"));
    if (!buffer) fail("no buffer has the id '{}'", text_in(input, "id"));
    channel.kind = Channel::Kind::Buffer;
    channel.buffer = *buffer;
  } else if (type == "texture") {
    // Only the last part of the address is used, so an export cannot name a file elsewhere.
    const std::filesystem::path name = std::filesystem::path(text_in(input, "filepath", "src")).filename();
    channel.kind = Channel::Kind::Picture;
    const std::filesystem::path folder = std::filesystem::path(file.name).parent_path();
    channel.path = (folder.empty() ? "." : folder) / name;
    channel.is_upright = text_in(sampler, "vflip") != "false";
    channel.is_srgb = text_in(sampler, "srgb") == "true";
  } else {
    channel.kind = Channel::Kind::Unsupported;
    channel.path = type;
  }
  return channel;
}

void add_pass(Project& project, const Value& pass, const ShaderSource& file) {
  const std::string type = text_in(pass, "type");
  if (type == "sound") return project.warnings.push_back(fmt::format("{}: its sound is left out", file.name));
  if (type != "image" && type != "buffer" && type != "common") fail("view cannot run a pass of type '{}'", type);
  const std::size_t index = type == "buffer" ? buffer_drawn_by(pass) : image_pass;
  const std::string title = type == "buffer" ? fmt::format("buffer {}", pass_names.at(index)) : type;
  if (type == "common" ? project.common.has_value() : project.passes.at(index).has_value())
    fail("it has the pass '{}' twice", title);

  const ShaderSource code{fmt::format("{} ({})", file.name, title), text_in(pass, "code")};
  if (type == "common") {
    project.common = code;
    return;
  }
  Channels& channels = project.passes.at(index).emplace(Project::Pass{code}).channels;
  for (const Value& input : field(pass, "inputs")) {
    const std::optional<std::uint64_t> number = parse_count(text_in(input, "channel"));
    if (!number || *number >= channel_count)
      fail("expected a channel from 0 to 3, not '{}'", text_in(input, "channel"));
    channels.at(*number) = channel_of(input, file);
  }
}

}  // namespace

bool is_export(const ShaderSource& file) {
  constexpr std::size_t enough = 256;
  const std::string start = normalise_text(std::string_view(file.text).substr(0, enough));
  return extension_of(file.name) == "json" || trim(start).starts_with('{') || trim(start).starts_with('[');
}

Project parse_export(const ShaderSource& file, const std::optional<std::string>& pick) {
  return with_context(file.name, [&] {
    const Value root = parse_json(file.text);
    Project project;
    for (const Value& pass : choose_shader(root, pick)["renderpass"]) add_pass(project, pass, file);
    if (!project.passes[image_pass]) fail("it has no pass of type 'image'");
    return project;
  });
}

}  // namespace gpuc::view

#include "image/preset.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <toml++/toml.h>

#include "base/embedded.hpp"
#include "base/encoding.hpp"
#include "base/input.hpp"
#include "base/limits.hpp"

namespace gpuc {
std::span<const EmbeddedFile> embedded_presets();
}

namespace gpuc::image {
namespace {

namespace fs = std::filesystem;

std::string label_of(const Preset& preset) {
  return preset.file.empty() ? "preset " + preset.name : preset.file.string();
}

toml::table parse(const Preset& preset) {
  if (std::cmp_greater(std::ranges::count(preset.text, '.'), max_preset_dots))
    fail("{}: it has more than {} dots, and so could be nested too deeply", label_of(preset), max_preset_dots);
  try {
    return toml::parse(normalise_text(preset.text));
  } catch (const toml::parse_error& error) {
    fail("{}:{}: not valid TOML: {}", label_of(preset), error.source().begin.line, error.description());
  }
}

// A value as it would be typed after its flag.
std::string as_typed(const toml::node& value) {
  if (value.is_string()) return value.as_string()->get();
  if (value.is_boolean()) return value.as_boolean()->get() ? "true" : "false";
  if (value.is_integer()) return std::to_string(value.as_integer()->get());
  if (value.is_floating_point()) return fmt::format("{}", value.as_floating_point()->get());
  fail("expected a number, a string, true or false");
}

void apply_entry(const Preset& preset, const std::string& key, const toml::node& value, Recipe& recipe) {
  const std::vector<Parameter*> parameters = recipe.parameters();
  const auto found = std::ranges::find(parameters, key, [](const Parameter* p) { return p->description().name; });
  if (found == parameters.end())
    fail("unknown key; a preset holds only operations and output settings, named as in 'gpuc imgproc --help'");
  Parameter& parameter = **found;
  std::vector<std::string> texts;
  if (value.is_array() && parameter.description().repeats) {
    for (const toml::node& item : *value.as_array()) texts.push_back(as_typed(item));
  } else {
    texts.push_back(as_typed(value));
  }
  if (parameter.given()) return;
  for (const std::string& text : texts) {
    const bool is_path = parameter.description().kind == Parameter::Kind::Path;
    parameter.set(is_path ? (preset.file.parent_path() / text).string() : text, Parameter::Origin::Preset);
  }
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

// Relative if it lies under the preset's folder, so that the two can move together.
std::string path_for_preset(const fs::path& path, const fs::path& folder) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  const fs::path relative = whole.lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
  return relative.empty() || *relative.begin() == ".." ? whole : relative;
}

}  // namespace

std::string Preset::description() const { return parse(*this)["description"].value_or(std::string()); }

void Preset::apply_to(Recipe& recipe) const {
  for (const auto& [key, value] : parse(*this)) {
    try {
      if (key != "description") apply_entry(*this, std::string(key.str()), value, recipe);
    } catch (const Error& error) {
      throw Error(ErrorKind::Usage,
                  fmt::format("{}:{}: {}: {}", label_of(*this), value.source().begin.line, key.str(), error.what()));
    }
  }
}

std::vector<Preset> find_presets(const fs::path& user_folder) {
  std::map<std::string, Preset> by_name;
  for (const EmbeddedFile& file : embedded_presets()) {
    const std::string name = fs::path(file.name).stem();
    by_name[name] = {name, std::string(file.text)};
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(user_folder, ignored)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".toml" && entry.is_regular_file(ignored))
      by_name[path.stem()] = {path.stem(), read_text_file(path, path), path};
  }
  std::vector<Preset> presets;
  presets.reserve(by_name.size());
  for (auto& [name, preset] : by_name) presets.push_back(std::move(preset));
  return presets;
}

std::string format_preset(Recipe& recipe, const fs::path& folder, const fs::path& working_directory) {
  std::string text;
  for (const Parameter* parameter : recipe.parameters()) {
    if (!parameter->given()) continue;
    const Parameter::Kind kind = parameter->description().kind;
    std::vector<std::string> values = parameter->texts();
    for (std::string& value : values) {
      if (kind == Parameter::Kind::Path) value = path_for_preset(working_directory / value, folder);
      if (kind == Parameter::Kind::Number) value = fmt::format("{}", *parse_number(value));
      if (kind == Parameter::Kind::Path || kind == Parameter::Kind::Text) value = toml_string(value);
    }
    const std::string value = values.size() == 1 ? values[0] : "[" + join(values, ", ") + "]";
    text += fmt::format("{} = {}\n", parameter->description().name, value);
  }
  return text;
}

}  // namespace gpuc::image

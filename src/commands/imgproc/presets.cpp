#include "commands/imgproc/presets.hpp"

#include "image/preset.hpp"
#include "runtime/json.hpp"
#include "term/table.hpp"

namespace gpuc::imgproc {
namespace {

std::vector<image::Preset> known_presets(const Invocation& call) {
  const std::filesystem::path config = call.config_folder();
  return image::find_presets(config.empty() ? config : config / "presets");
}

}  // namespace

std::vector<std::string> preset_names(const Invocation& call) { return names_in(known_presets(call)); }

bool is_built_in_preset(const std::string& name, const Invocation& call) {
  const std::vector<image::Preset> presets = known_presets(call);
  const auto preset = std::ranges::find(presets, name, &image::Preset::name);
  return preset != presets.end() && preset->file.empty();
}

void list_presets(Job& job) {
  Table table;
  Json list = Json::array();
  for (const image::Preset& preset : known_presets(job.call)) {
    std::string description;
    try {
      description = preset.description();
    } catch (const Error& error) {
      job.log.notice(error.what());
    }
    table.add({preset.name, description, preset.file});
    list.push_back({{"name", preset.name},
                    {"description", description},
                    {"file", preset.file.empty() ? Json() : Json(preset.file)}});
  }
  job.print(job.options.json ? json_line({{"presets", list}}) : table.render());
}

std::vector<std::string> presets_in(const std::string& text, const Invocation& call) {
  std::error_code ignored;
  if (text.find(',') == std::string::npos || std::filesystem::exists(call.resolve(text), ignored) ||
      std::ranges::count(preset_names(call), text) > 0)
    return {text};
  const std::vector<std::string_view> names = split(text, ',');
  return {names.begin(), names.end()};
}

image::Preset load_preset(const std::string& name, const Job& job) {
  if (name.find('/') == std::string::npos && extension_of(name) != "toml") {
    const std::vector<image::Preset> presets = known_presets(job.call);
    for (const image::Preset& preset : presets) {
      if (preset.name == name) return preset;
    }
    std::error_code ignored;
    if (name != "-" && !std::filesystem::exists(job.call.resolve(name), ignored)) {
      fail_usage("there is no preset '{}'; there are {}", name, join(names_in(presets), ", "));
    }
  }
  return {name, std::string(text_of(job.call.open(name).read_rest())), name};
}

void save_preset(const std::string& path, image::Recipe& recipe, const Job& job) {
  const std::filesystem::path folder = job.call.resolve(path).parent_path() / ".";
  if (const std::error_code error = job.call.make_folders(folder))
    fail("{}: cannot make its folder: {}", path, error.message());
  Output output = job.call.create(path);
  output.write(image::format_preset(recipe, folder, job.call.working_directory));
  output.commit();
}

}  // namespace gpuc::imgproc

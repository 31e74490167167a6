#include "commands/imgproc/looks.hpp"

#include <map>

#include "commands/imgproc/presets.hpp"

namespace gpuc::imgproc {
namespace {

using image::Parameter;

Look copy_of(const Look& look) {
  Look copy{std::make_shared<image::Recipe>(), look.preset, look.size_choice};
  copy.recipe->copy_settings(*look.recipe);
  return copy;
}

void add_look(std::vector<Look>& looks, Look look) {
  if (looks.size() == max_variants) fail_usage("the lists give each picture more than {} outputs", max_variants);
  looks.push_back(std::move(look));
}

std::vector<Look> with_each_value(const std::vector<Look>& looks, std::size_t parameter) {
  std::vector<Look> expanded;
  for (const Look& look : looks) {
    const Parameter& list = *look.recipe->parameters()[parameter];
    const std::vector<std::string_view> values =
        list.given() ? list.values_in(list.texts()[0]) : std::vector<std::string_view>();
    if (values.size() < 2) {
      add_look(expanded, look);
      continue;
    }
    for (const std::string_view value : values) {
      add_look(expanded, copy_of(look));
      expanded.back().recipe->parameters()[parameter]->set(value, list.origin());
    }
  }
  return expanded;
}

void add_defaults_of_stack(image::OutputSettings& settings) {
  if (settings.format.given_as_flag() && *settings.format != ImageFormat::Npy)
    fail_usage("a stack is .npy, so it cannot go with --format {}", settings.format.texts()[0]);
  settings.format.set("npy", Parameter::Origin::Preset);
  const std::array<std::pair<Parameter*, std::string_view>, 3> defaults{
      {{&settings.srgb, "true"}, {&settings.channels, "3"}, {&settings.depth, "8"}}};
  for (const auto& [parameter, text] : defaults) {
    if (!parameter->given()) parameter->set(text, Parameter::Origin::Preset);
  }
}

void number_sizes(std::vector<Look>& looks) {
  std::map<std::vector<std::string>, std::size_t> numbers;
  for (Look& look : looks) {
    look.size_choice = numbers.try_emplace(look.recipe->parameter("resize").texts(), numbers.size()).first->second;
  }
}

}  // namespace

// A preset sets only what is still unset, so the last goes first.
std::vector<Look> apply_presets(ImgprocOptions& options, const Job& job) {
  std::vector<Look> looks{{std::make_shared<image::Recipe>()}};
  looks[0].recipe->copy_settings(options.recipe);
  const bool has_lists = std::ranges::any_of(
      options.presets, [&](const std::string& text) { return presets_in(text, job.call).size() > 1; });
  for (auto text = options.presets.rbegin(); text != options.presets.rend(); ++text) {
    const std::vector<std::string> names = presets_in(*text, job.call);
    // {preset} shows what was chosen from lists, or else the last.
    const bool is_shown = has_lists ? names.size() > 1 : text == options.presets.rbegin();
    std::vector<Look> layered;
    for (const std::string& name : names) {
      const image::Preset preset = load_preset(name, job);
      for (const Look& look : looks) {
        add_look(layered, copy_of(look));
        preset.apply_to(*layered.back().recipe);
        const std::string stem(extension_of(name) == "toml" || name.find('/') != std::string::npos ? FileName(name).stem
                                                                                                   : name);
        if (is_shown) layered.back().preset = look.preset.empty() ? stem : stem + "+" + look.preset;
      }
    }
    looks = std::move(layered);
  }
  return looks;
}

std::vector<Look> expand_lists(const std::vector<Look>& looks, SinkKind kind, const Job& job) {
  std::vector<Look> expanded;
  expanded.reserve(looks.size());
  for (const Look& look : looks) {
    expanded.push_back(kind == SinkKind::Stack ? copy_of(look) : look);
    if (kind == SinkKind::Stack) add_defaults_of_stack(expanded.back().recipe->output);
  }
  const std::vector<Parameter*> parameters = looks[0].recipe->parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i]->description().takes_list) expanded = with_each_value(expanded, i);
  }
  number_sizes(expanded);

  // A file may be a pipe, so it is read once for all.
  std::map<std::string, std::string> texts;
  const auto read = [&](const std::string& path) {
    if (!texts.contains(path)) texts[path] = text_of(job.call.open(path).read_rest());
    return texts[path];
  };
  for (const Look& look : expanded) {
    for (const auto& operation : look.recipe->operations) operation->prepare(read);
  }
  return expanded;
}

}  // namespace gpuc::imgproc

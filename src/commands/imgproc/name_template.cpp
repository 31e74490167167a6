#include "commands/imgproc/name_template.hpp"

#include <array>

#include "base/fail.hpp"
#include "base/names.hpp"

namespace gpuc::imgproc {
namespace {

using Field = NameTemplate::Field;

constexpr std::array<Named<Field>, 4> fields{
    {{"{stem}", Field::Stem}, {"{ext}", Field::Extension}, {"{dir}", Field::Folder}, {"{index}", Field::Index}}};

}  // namespace

NameTemplate::NameTemplate(std::string_view text) : parts_{std::string()} {
  while (!text.empty()) {
    const bool escaped = text.starts_with("{{") || text.starts_with("}}");
    const std::size_t close = text.find('}');
    if (escaped || text[0] != '{' || close == std::string_view::npos) {
      std::get<std::string>(parts_.back()) += text[0];
      text.remove_prefix(escaped ? 2 : 1);
      continue;
    }
    const std::optional<Field> field = value_named(fields, text.substr(0, close + 1));
    if (!field)
      fail_usage("-o: unknown field {}; use {{stem}}, {{ext}}, {{dir}} or {{index}}, and {{{{ for a brace",
                 text.substr(0, close + 1));
    parts_.emplace_back(*field);
    parts_.emplace_back(std::string());
    text.remove_prefix(close + 1);
  }
}

bool NameTemplate::has_fields() const { return parts_.size() > 1; }

std::string NameTemplate::fixed_folder() const {
  const auto& start = std::get<std::string>(parts_.front());
  return start.substr(0, start.rfind('/') + 1);
}

std::string NameTemplate::expand(const Values& values) const {
  std::string name;
  for (const auto& part : parts_) {
    if (const auto* text = std::get_if<std::string>(&part)) {
      // An empty {dir} takes its slash with it. At the start, that slash would make the name absolute.
      const bool spare_slash =
          &part != parts_.data() && text->starts_with('/') && (name.empty() || name.ends_with('/'));
      name += text->substr(spare_slash ? 1 : 0);
      continue;
    }
    const Field field = std::get<Field>(part);
    if (field == Field::Stem) name += values.stem;
    if (field == Field::Extension) name += values.extension;
    if (field == Field::Folder) name += values.folder;
    if (field == Field::Index) name += values.index;
  }
  return name;
}

}  // namespace gpuc::imgproc

#include "io/name_template.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

using Field = NameTemplate::Field;

constexpr auto template_fields = std::to_array<Named<Field>>({{"stem", Field::Stem},
                                                              {"ext", Field::Extension},
                                                              {"dir", Field::Folder},
                                                              {"index", Field::Index},
                                                              {"width", Field::Width},
                                                              {"height", Field::Height},
                                                              {"preset", Field::Preset},
                                                              {"archive", Field::Archive}});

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
    parts_.emplace_back(parse_slot(text.substr(1, close - 1)));
    parts_.emplace_back(std::string());
    text.remove_prefix(close + 1);
  }
}

NameTemplate::Slot NameTemplate::parse_slot(std::string_view text) {
  constexpr std::size_t most_digits = 20;
  const std::size_t colon = text.find(':');
  const std::optional<Field> field = value_named(template_fields, text.substr(0, colon));
  if (!field)
    fail_usage("-o: unknown field {{{}}}; use {{{}}}, and {{{{ for a brace", text,
               join(names_in(template_fields), "}, {"));
  if (colon == std::string_view::npos) return {*field};
  const std::string_view padding = text.substr(colon + 1, text.size() - colon - (text.ends_with('d') ? 2 : 1));
  const std::size_t digits = padding.starts_with('0') ? parse_count(padding).value_or(0) : 0;
  const bool is_number = field == Field::Index || field == Field::Width || field == Field::Height;
  if (!is_number || digits == 0 || digits > most_digits)
    fail_usage("-o: {{{}}} is not understood; a number is padded with zeros as in {{index:06}}", text);
  return {*field, digits};
}

bool NameTemplate::has(Field field) const {
  return std::ranges::any_of(parts_, [&](const auto& part) {
    const Slot* slot = std::get_if<Slot>(&part);
    return slot && slot->field == field;
  });
}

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
    const auto [field, digits] = std::get<Slot>(part);
    const std::array in_order{values.stem,  values.extension, values.folder, values.index,
                              values.width, values.height,    values.preset, values.archive};
    const std::string_view value = in_order.at(static_cast<std::size_t>(field));
    if (value.size() < digits && parse_count(value)) name.append(digits - value.size(), '0');
    name += value;
  }
  return name;
}

}  // namespace gpuc

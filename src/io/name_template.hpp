#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gpuc {

/// An output name with fields such as {stem} in it. A number may be padded, as in {index:06}. {{ and }} are braces.
class NameTemplate {
 public:
  enum class Field { Stem, Extension, Folder, Index, Width, Height, Preset, Archive };

  /// Throws a usage error for an unknown field.
  explicit NameTemplate(std::string_view text);

  bool has_fields() const { return parts_.size() > 1; }
  bool has(Field field) const;
  bool has_size() const { return has(Field::Width) || has(Field::Height); }

  /// The folder that all the names lie under, whatever the fields hold.
  std::string fixed_folder() const;

  struct Values {
    std::string_view stem = {};
    std::string_view extension = {};  ///< Without the dot.
    std::string_view folder = {};
    std::string_view index = {};
    std::string_view width = {};
    std::string_view height = {};
    std::string_view preset = {};
    std::string_view archive = {};
  };
  std::string expand(const Values& values) const;

  /// The template expanded with placeholder values, for checking the parts that are fixed.
  std::string example() const { return expand({"x", "x", "x", "1", "1", "1", "x", "x"}); }

 private:
  struct Slot {
    Field field;
    std::size_t digits = 0;
  };

  static Slot parse_slot(std::string_view text);

  std::vector<std::variant<std::string, Slot>> parts_;  ///< Text, then a slot and text in turn.
};

}  // namespace gpuc

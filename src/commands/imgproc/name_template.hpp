#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gpuc::imgproc {

/// An output name with {stem}, {ext}, {dir} or {index} in it. {{ and }} are braces.
class NameTemplate {
 public:
  enum class Field { Stem, Extension, Folder, Index };

  /// Throws a usage error for an unknown field.
  explicit NameTemplate(std::string_view text);

  bool has_fields() const;

  /// The folder that all the names lie under, whatever the fields hold.
  std::string fixed_folder() const;

  struct Values {
    std::string stem;
    std::string extension;  ///< Without the dot.
    std::string folder;
    std::string index;
  };
  std::string expand(const Values& values) const;

 private:
  std::vector<std::variant<std::string, Field>> parts_;  ///< Text, then a field and text in turn.
};

}  // namespace gpuc::imgproc

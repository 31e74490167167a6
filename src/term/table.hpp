#pragma once

#include <string>
#include <vector>

namespace gpuc {

/// Rows of text in aligned columns.
class Table {
 public:
  enum class Align { Left, Right };

  /// Columns beyond those named are aligned left.
  explicit Table(std::vector<Align> alignment = {}) : alignment_(std::move(alignment)) {}

  void add(std::vector<std::string> row);
  std::string render(const std::string& indent = {}) const;

 private:
  std::vector<Align> alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gpuc

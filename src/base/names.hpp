#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc {

/// One row of a table of names for values, such as an enumeration's. If a value has several rows, name_in() gives the
/// first.
template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

template <class Table>
auto value_named(const Table& table, std::string_view name) -> std::optional<decltype(table.begin()->value)> {
  for (const auto& row : table) {
    if (row.name == name) return row.value;
  }
  return std::nullopt;
}

template <class Table, class Value>
std::string_view name_in(const Table& table, const Value& value) {
  for (const auto& row : table) {
    if (row.value == value) return row.name;
  }
  return {};
}

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace gpuc

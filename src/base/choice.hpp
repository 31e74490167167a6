#pragma once

#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace gpuc {

/// The value that a user named, in any case. Otherwise a usage error that lists the names.
template <class Table>
auto parse_choice(const Table& table, std::string_view text) {
  const auto value = value_named(table, lower_case(text));
  if (!value) fail_usage("expected one of {}, not '{}'", join(names_in(table), ", "), text);
  return *value;
}

}  // namespace gpuc

#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "base/error.hpp"

// What the tests add to doctest: skips at run time, substring matches, and checks on errors.
// CHECK((a == b)), with two pairs of parentheses, keeps large or binary values out of a failure's report.

/// One body as two tests: on the CPU path, and in the suite "device".
#define TEST_ON_BOTH_PATHS(name) TEST_ON_BOTH_PATHS_AS(DOCTEST_ANONYMOUS(both_paths_), name)
#define TEST_ON_BOTH_PATHS_AS(body, name)                       \
  void body();                                                  \
  TEST_CASE(name " (CPU path)") { body(); }                     \
  TEST_CASE((name) * doctest::test_suite("device")) { body(); } \
  void body()

namespace gpuc::test {

/// Reports the running test as skipped rather than passed: `if (!possible) return skip("why");`.
void skip(std::string_view reason);

/// Whether the running test is in the suite "device".
bool in_device_suite();

/// Covers the failures that doctest does not know of: no assertion, or a complaint from the validation layer.
bool any_test_failed();

/// A substring match: `CHECK(text == Holding{"part"})`. A failed check shows both strings.
struct Holding {
  std::string part;

  friend bool operator==(const std::string& text, const Holding& wanted) {
    return text.find(wanted.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& stream, const Holding& wanted) {
    return stream << "..." << wanted.part << "...";
  }
};

/// The message of the Error that `work` throws, which must be of `kind`. It is "(no error)" if there is none.
template <class Work>
std::string error_of(const Work& work, ErrorKind kind = ErrorKind::Job) {
  try {
    work();
  } catch (const Error& error) {
    CHECK_MESSAGE(error.kind() == kind, error.what());
    return error.what();
  }
  return "(no error)";
}

}  // namespace gpuc::test

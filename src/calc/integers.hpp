#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

// Exact arithmetic on whole numbers, with Python's rounding and signs. Nothing wraps.

namespace gpuc::calc {

using Integer = __int128;

/// The values that a step may take.
struct Bounds {
  Integer least = 0;
  Integer most = 0;

  Integer magnitude() const { return std::max(-least, most); }
  bool lies_within(const Bounds& other) const { return least >= other.least && most <= other.most; }
};

/// What i64 and u64 hold between them. A value beyond it fails the job.
constexpr Bounds integer_limits{-(Integer{1} << 63), (Integer{1} << 64) - 1};

/// The form that an Operation takes when all its arguments are whole.
struct IntegerOperation {
  using Arguments = std::array<Integer, 3>;

  std::string_view name;
  std::string_view glsl;  ///< For either size of integer in shaders/calc/integers.glsl.
  /// Nothing for a negative power or shift, or past 128 bits. As in NumPy, division by zero gives 0.
  std::optional<Integer> (*reference)(const Arguments&);

  /// Of the result. Nothing if it may fail, or may pass integer_limits.
  std::optional<Bounds> bounds(std::span<const Bounds> arguments) const;
};

/// Null if it always gives a float.
const IntegerOperation* find_integer_operation(std::string_view name);

}  // namespace gpuc::calc

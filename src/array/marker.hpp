#pragma once

#include <optional>

#include "array/element.hpp"

// A raster's marker is its no-data value. Files state it as a double, whatever the type of their elements.

namespace gpuc {

/// The marker as a file of this type would hold it. Nothing if the type has no such value.
template <class Element>
std::optional<Element> marker_as(double marker) {
  using Limits = std::numeric_limits<Element>;
  if constexpr (std::integral<Element>) {
    const bool fits = marker >= static_cast<double>(Limits::min()) && marker < std::exp2(Limits::digits);
    return fits && marker == std::trunc(marker) ? std::optional(static_cast<Element>(marker)) : std::nullopt;
  } else if constexpr (std::same_as<Element, Truth>) {
    return marker == 0 || marker == 1 ? std::optional(Element(marker)) : std::nullopt;
  } else if constexpr (std::same_as<Element, float>) {
    // The usual marker is the least float, written with too few digits to come back exactly.
    const bool is_extreme = std::abs(std::abs(marker) / Limits::max() - 1) < 1e-5;
    if (is_extreme) return marker < 0 ? Limits::lowest() : Limits::max();
    return std::isfinite(marker) && std::abs(marker) > Limits::max() ? std::nullopt
                                                                     : std::optional(static_cast<float>(marker));
  } else {
    const Element nearest(marker);
    return std::isinf(number_of(nearest)) && !std::isinf(marker) ? std::nullopt : std::optional(nearest);
  }
}

template <class Element>
bool is_marker(Element element, Element marker) {
  const auto value = number_of(element);
  if constexpr (std::floating_point<decltype(value)>) {
    if (std::isnan(number_of(marker))) return std::isnan(value);
  }
  return value == number_of(marker);
}

/// GDAL also takes a float for the marker if it is within a few units in the last place of an f32.
template <class Element>
bool passes_for_marker(Element element, Element marker) {
  if constexpr (std::floating_point<Element>) {
    if (std::abs(element - marker) < 2 * std::numeric_limits<float>::epsilon() * std::abs(element + marker))
      return true;
  }
  return is_marker(element, marker);
}

}  // namespace gpuc

#include "image/filter.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace gpuc::image {

Rect Filter::input_for(const Rect& output) const {
  const Taps& last = taps[output.origin.at(axis) + output.size.at(axis) - 1];
  const auto begin = narrow<std::size_t>(std::max(taps[output.origin.at(axis)].first, 0));
  const auto end = std::min(narrow<std::size_t>(std::int64_t{last.first} + last.count), input_length);
  Rect input = output;
  input.origin.at(axis) = begin;
  input.size.at(axis) = end - begin;
  return input;
}

std::size_t Filter::reach(std::size_t length) const {
  std::int64_t most = 0;
  for (std::size_t i = 0; i + length <= taps.size(); ++i) {
    const Taps& last = taps[i + length - 1];
    most = std::max(most, std::int64_t{last.first} + last.count - taps[i].first);
  }
  return std::min(narrow<std::size_t>(most), input_length);
}

std::size_t Filter::most_taps() const { return std::ranges::max(taps, {}, &Taps::count).count; }

}  // namespace gpuc::image

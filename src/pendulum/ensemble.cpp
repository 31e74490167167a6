#include "pendulum/ensemble.hpp"

#include <algorithm>
#include <cmath>

namespace gpuc::pendulum {

double Spread::at(std::size_t index, std::size_t count) const {
  return count < 2 ? first : std::lerp(first, last, static_cast<double>(index) / static_cast<double>(count - 1));
}

Release Ensemble::at(std::size_t index) const {
  const Pair arms{lengths[0].at(index, count), lengths[1].at(index, count)};
  if (!motions.empty()) return {motions[index], arms};
  if (!grid) return {{angles[0].at(index, count), angles[1].at(index, count), 0, 0}, arms};
  const std::size_t up = grid->height - 1 - index / grid->width;
  return {{angles[0].at(index % grid->width, grid->width), angles[1].at(up, grid->height), 0, 0}, arms};
}

double Ensemble::reach() const {
  return std::max(lengths[0].first + lengths[1].first, lengths[0].last + lengths[1].last);
}

}  // namespace gpuc::pendulum

#include "commands/info/totals.hpp"

namespace gpuc::info {

// Grey counts in each of red, green and blue, as it does in a stack.
void Totals::add_picture(const std::vector<image::Moments>& channels) {
  const PixelLayout layout{.channels = channels.size()};
  ++pictures_.files;
  any_has_colour_ |= layout.has_colour();
  all_have_alpha_ &= layout.has_alpha();
  for (std::size_t i = 0; i < 3; ++i) pictures_.channels[i].add(channels[layout.has_colour() ? i : 0]);
  if (layout.has_alpha()) pictures_.channels.back().add(channels.back());
}

void Totals::add_array(const std::vector<image::Moments>& channels) {
  if (arrays_.files++ == 0) arrays_.channels.resize(channels.size());
  arrays_agree_ &= channels.size() == arrays_.channels.size();
  for (std::size_t i = 0; arrays_agree_ && i < channels.size(); ++i) arrays_.channels[i].add(channels[i]);
}

Totals::Pool Totals::result() const {
  if (pictures_.files == 0) return arrays_agree_ ? arrays_ : Pool();
  Pool pool = pictures_;
  pool.channels.resize(any_has_colour_ ? 3 : 1);
  if (all_have_alpha_) pool.channels.push_back(pictures_.channels.back());
  return pool;
}

}  // namespace gpuc::info

#include "term/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace gpuc {
namespace {

std::string clock_time(double seconds) {
  const auto whole = static_cast<long>(std::ceil(seconds));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void Progress::advance(std::size_t count) {
  constexpr double redraw_ms = 100;
  const std::scoped_lock lock(mutex_);
  done_ += count;
  const double now_ms = watch_.elapsed_ms();
  if (done_ == 0 || now_ms - drawn_ms_ < redraw_ms) return;
  drawn_ms_ = now_ms;
  // The last column is left free, since writing there makes some terminals wrap.
  log_.status(render(done_, total_, unit_, now_ms / 1000, log_.columns() - 1));
}

std::string Progress::render(std::size_t done, std::size_t total, const std::string& unit, double seconds,
                             std::size_t columns) {
  const double rate = static_cast<double>(done) / seconds;
  if (total == 0) return fmt::format("{} {}, {:.1f}/s", done, unit, rate).substr(0, columns);
  const std::string figures = fmt::format("{}/{} {}, {:.1f}/s, {} left", done, total, unit, rate,
                                          clock_time(static_cast<double>(total - done) / rate));
  constexpr std::size_t room_for_figures = 48;
  if (columns < room_for_figures + 10) return figures.substr(0, columns);
  const std::size_t width = std::min<std::size_t>(columns - room_for_figures, 40);
  std::string bar(width * done / total, '#');
  bar.resize(width, '.');
  return fmt::format("[{}] {}", bar, figures).substr(0, columns);
}

}  // namespace gpuc

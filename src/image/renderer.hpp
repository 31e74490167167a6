#pragma once

#include <stop_token>

#include "image/program.hpp"

namespace gpuc::image {

/// What one tile may take.
struct TileLimits {
  std::size_t total_bytes;
  std::size_t buffer_bytes;
  double taps;  ///< Pixels read, over all passes: a measure of time.
};

/// Where a result is wanted next. It can be read on the host either way.
enum class Place { Host, Device };

/// Runs programs, in as many tiles as its limits ask for. A pixel comes out the same whichever tile it falls in.
/// Thread-safe.
class Renderer {
 public:
  virtual ~Renderer() = default;

  /// If nobody else holds `source`, its memory may be reused for the result.
  Pixels render(const Program& program, Pixels source, const std::stop_token& stop = {}, Place place = Place::Host);

 private:
  virtual TileLimits limits(const Program& program) const = 0;
  virtual Pixels render_tiles(const Program& program, Pixels source, const std::vector<Rect>& tiles,
                              const std::stop_token& stop, Place place) = 0;
};

}  // namespace gpuc::image

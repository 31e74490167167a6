#pragma once

#include <stop_token>
#include <variant>

#include "image/program.hpp"

namespace gpuc::image {

/// What a piece of rendering takes, or may take.
struct Workload {
  double total_bytes = 0;
  double buffer_bytes = 0;  ///< The largest of its buffers.
  double taps = 0;          ///< Pixels read, over all passes: a measure of time.

  bool fits_in(const Workload& limits) const {
    return total_bytes <= limits.total_bytes && buffer_bytes <= limits.buffer_bytes && taps <= limits.taps;
  }
};

/// Of the most demanding tile of that size.
Workload workload_of(const Program& program, const Size& tile);

/// Row by row. Those at the far edges may be smaller.
std::vector<Rect> tiles_of(const Rect& whole, const Size& tile);

/// Runs programs, in as many tiles as its limits ask for. A pixel comes out the same whichever tile it falls in.
/// Thread-safe.
class Renderer {
 public:
  virtual ~Renderer() = default;

  /// The result is on the host.
  Array render(const Program& program, const Array& source, const std::stop_token& stop = {}) const;

  /// The size of its tiles, or else two programs to run in its place, since the tiles would overlap too much.
  using Tiling = std::variant<Size, std::pair<Program, Program>>;
  Tiling tiling_for(const Program& program) const;

 private:
  /// For one tile.
  virtual Workload limits(const Program& program) const = 0;
  virtual Array render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                             const std::stop_token& stop) const = 0;
};

}  // namespace gpuc::image

#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "array/georeferencing.hpp"

namespace gpuc::image {

/// These index sizes and points.
enum Axis : std::size_t { X = 0, Y = 1 };

using Size = std::array<std::size_t, 2>;

struct Rect {
  Size origin{};
  Size size{};

  std::size_t area() const { return size[X] * size[Y]; }
  bool operator==(const Rect&) const = default;
};

/// The side or corner of a rectangle that something smaller holds on to.
struct Gravity {
  enum class Anchor { Start, Middle, End };

  /// "center" or a compass point. Throws a usage error.
  static Gravity parse(std::string_view text);
  static std::vector<std::string> names();

  /// Where a part starts, along an axis on which it leaves so much room. That is negative if it is the larger.
  std::ptrdiff_t offset(Axis axis, std::ptrdiff_t room) const;
  /// For a part that fits.
  Size place(const Size& part, const Size& whole) const;

  std::array<Anchor, 2> anchors{Anchor::Middle, Anchor::Middle};
};

/// A source picture seen through turns, flips and crops, none of which costs a pass.
class View {
 public:
  explicit View(Size source) : size_(source) {}

  const Size& size() const { return size_; }
  bool transposed() const { return transposed_; }
  /// Or flipped.
  bool is_turned() const { return steps_[X] != Point{1, 0} || steps_[Y] != Point{0, 1}; }

  /// Each applies to the picture as it now looks.
  void flip(Axis axis);
  void transpose();
  /// By one of EXIF's codes.
  void orient(int code);
  void crop(const Rect& rect);
  /// Keeps one pixel in so many, each way.
  void subsample(std::size_t step);

  /// Shows the same of a source with half the pixels each way. Along each axis, what was pixel i becomes part of pixel
  /// (i + phase) / 2, and it gives those phases.
  Size halve_source();

  /// The part of the source that a part of the view shows.
  Rect source_of(const Rect& rect) const;

  /// From a place in the view to the same place in the source.
  Affine to_source() const;

  /// How to step over a part of the view through `held`, a densely stored part of the source. In pixels.
  struct Strides {
    std::ptrdiff_t first;
    std::ptrdiff_t across;
    std::ptrdiff_t down;
    bool operator==(const Strides&) const = default;
  };
  Strides strides(const Rect& rect, const Rect& held) const;

 private:
  using Point = std::array<std::ptrdiff_t, 2>;
  Point source_point(const Size& point) const;

  Size size_;
  Point origin_{0, 0};
  std::array<Point, 2> steps_{{{1, 0}, {0, 1}}};
  bool transposed_ = false;
};

}  // namespace gpuc::image

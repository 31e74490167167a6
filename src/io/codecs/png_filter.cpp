#include "io/codecs/png_filter.hpp"

#include <algorithm>
#include <bit>

#include "base/vectorise.hpp"

namespace gpuc {
namespace {

// The neighbour nearest to left + above - corner, for numbers or vectors of 16 bits. With the first two in order, the
// distances need not be found: the corner wins only if it lies in the middle third between them.
template <class Value>
Value paeth_predictor(Value left, Value above, Value corner) {
  const Value low = left < above ? left : above;
  const Value high = left < above ? above : left;
  const auto threshold = static_cast<Value>(corner + corner + corner - above - left);
  const Value unless_high = threshold < high ? corner : low;
  return threshold > low ? unless_high : high;
}

template <class Predict>
void subtract_prediction(ByteView row, ByteView above, std::size_t step, MutableBytes out, const Predict& predict) {
  for (std::size_t i = 0; i < step; ++i) out[i] = static_cast<std::uint8_t>(row[i] - predict(0, above[i], 0));
  vectorised([&] {
    const ByteView own = row;
    const ByteView upper = above;
    const MutableBytes result = out;
    for (std::size_t i = step, left = 0; i < own.size(); ++i, ++left)
      result[i] = static_cast<std::uint8_t>(own[i] - predict(own[left], upper[i], upper[left]));
  });
}

// One pixel, with a lane for each byte. The lanes beyond it hold nothing of use.
using PixelLanes [[gnu::vector_size(16)]] = std::int16_t;
using LaneBytes [[gnu::vector_size(16)]] = std::uint8_t;

PixelLanes load_pixel(const std::uint8_t* from) {
  LaneBytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return std::bit_cast<PixelLanes>(
      __builtin_shufflevector(bytes, LaneBytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

// The sum stays within a byte.
PixelLanes add_bytes(PixelLanes a, PixelLanes b) {
  return std::bit_cast<PixelLanes>(std::bit_cast<LaneBytes>(a) + std::bit_cast<LaneBytes>(b));
}

// In the first 8 bytes.
LaneBytes packed(PixelLanes lanes) {
  const auto bytes = std::bit_cast<LaneBytes>(lanes);
  return __builtin_shufflevector(bytes, bytes, 0, 2, 4, 6, 8, 10, 12, 14, 0, 2, 4, 6, 8, 10, 12, 14);
}

constexpr auto predict_average = [](PixelLanes left, PixelLanes up, PixelLanes) { return (left + up) >> 1; };
constexpr auto predict_paeth = [](PixelLanes left, PixelLanes up, PixelLanes corner) {
  return paeth_predictor(left, up, corner);
};

// Each pixel depends on the one before, so only its own bytes can be done at once.
template <class Predict>
void add_prediction(ByteView filtered, ByteView above, std::size_t step, MutableBytes row, const Predict& predict) {
  vectorised([=] {
    const std::uint8_t* from = filtered.data();
    const std::uint8_t* upper = above.data();
    std::uint8_t* to = row.data();
    PixelLanes left{};
    PixelLanes corner{};
    for (std::size_t at = 0, size = row.size(), stride = step; at < size; at += stride) {
      const PixelLanes up = load_pixel(upper + at);
      left = add_bytes(load_pixel(from + at), predict(left, up, corner));
      corner = up;
      const LaneBytes result = packed(left);
      std::memcpy(to + at, &result, 8);
    }
  });
}

// The first four lanes hold a pixel of the upper row, and the rest hold the lower row's, one pixel behind it.
template <class Predict>
void add_prediction_twice(const std::array<ByteView, 2>& filtered, ByteView above, std::size_t step,
                          const std::array<MutableBytes, 2>& rows, const Predict& predict) {
  using Words [[gnu::vector_size(16)]] = std::uint32_t;
  const auto side_by_side = [](PixelLanes a, PixelLanes b) {
    return __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
  };
  vectorised([=] {
    const std::array from{filtered[0].data(), filtered[1].data()};
    const std::array to{rows[0].data(), rows[1].data()};
    const std::uint8_t* upper = above.data();
    PixelLanes left{};
    PixelLanes corner{};
    const auto advance = [&](std::size_t at, PixelLanes lower_residuals) {
      const PixelLanes up = side_by_side(load_pixel(upper + at), left);
      left = add_bytes(side_by_side(load_pixel(from[0] + at), lower_residuals), predict(left, up, corner));
      corner = up;
      const auto both = std::bit_cast<Words>(packed(left));
      const std::uint32_t first = both[0];
      std::memcpy(to[0] + at, &first, sizeof first);
      return std::uint32_t{both[1]};
    };
    advance(0, PixelLanes{});
    for (std::size_t at = 0, size = above.size(), stride = step; at < size; at += stride) {
      const std::uint32_t second = advance(at + stride, load_pixel(from[1] + at));
      std::memcpy(to[1] + at, &second, sizeof second);
    }
  });
}

}  // namespace

void apply_png_filter(PngFilter filter, ByteView row, ByteView above, std::size_t pixel_bytes, MutableBytes out) {
  using Value = std::int16_t;
  const auto subtract = [&](const auto& predict) { subtract_prediction(row, above, pixel_bytes, out, predict); };
  switch (filter) {
    case PngFilter::None:
      std::ranges::copy(row, out.begin());
      return;
    case PngFilter::Sub:
      return subtract([](Value left, Value, Value) { return left; });
    case PngFilter::Up:
      return subtract([](Value, Value up, Value) { return up; });
    case PngFilter::Average:
      return subtract([](Value left, Value up, Value) { return (left + up) / 2; });
    case PngFilter::Paeth:
      return subtract([](Value left, Value up, Value corner) { return paeth_predictor(left, up, corner); });
  }
}

PngFilter best_png_filter(ByteView row, ByteView above, std::size_t pixel_bytes, MutableBytes scratch) {
  using enum PngFilter;
  std::pair best{SIZE_MAX, None};
  for (const PngFilter filter : {None, Sub, Up, Average, Paeth}) {
    apply_png_filter(filter, row, above, pixel_bytes, scratch);
    std::size_t cost = 0;
    for (const std::uint8_t residual : scratch) cost += std::min(residual, static_cast<std::uint8_t>(-residual));
    best = std::min(best, {cost, filter});
  }
  return best.second;
}

void undo_png_filter(PngFilter filter, ByteView filtered, ByteView above, std::size_t pixel_bytes, MutableBytes row) {
  const auto add = [&](const auto& predict) { add_prediction(filtered, above, pixel_bytes, row, predict); };
  switch (filter) {
    case PngFilter::None:
      std::ranges::copy(filtered, row.begin());
      return;
    case PngFilter::Sub:
      return add([](PixelLanes left, PixelLanes, PixelLanes) { return left; });
    case PngFilter::Up:
      std::ranges::transform(filtered, above, row.begin(), [](std::uint8_t residual, std::uint8_t up) {
        return static_cast<std::uint8_t>(residual + up);
      });
      return;
    case PngFilter::Average:
      return add(predict_average);
    case PngFilter::Paeth:
      return add(predict_paeth);
  }
}

bool can_undo_twice(PngFilter filter, std::size_t pixel_bytes) {
  return (filter == PngFilter::Average || filter == PngFilter::Paeth) && pixel_bytes <= 4;
}

void undo_png_filter_twice(PngFilter filter, const std::array<ByteView, 2>& filtered, ByteView above,
                           std::size_t pixel_bytes, const std::array<MutableBytes, 2>& rows) {
  if (filter == PngFilter::Average) return add_prediction_twice(filtered, above, pixel_bytes, rows, predict_average);
  add_prediction_twice(filtered, above, pixel_bytes, rows, predict_paeth);
}

}  // namespace gpuc

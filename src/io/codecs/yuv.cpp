#include "io/codecs/yuv.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace gpuc {
namespace {

using Sample3 = std::array<std::int32_t, 3>;

constexpr std::int32_t neutral_chroma = 1 << 15;

// The shares of red and blue in luma.
std::pair<double, double> luma_weights(YuvMatrix matrix) {
  if (matrix == YuvMatrix::Bt601) return {0.299, 0.114};
  return matrix == YuvMatrix::Bt709 ? std::pair(0.2126, 0.0722) : std::pair(0.2627, 0.0593);
}

// In samples that fill 16 bits.
struct YuvRange {
  explicit YuvRange(const YuvFormat& format) {
    if (!format.is_full_range) return;
    black = 0;
    luma_span = chroma_span = 65536 - (1 << (16 - format.bits));
  }

  std::int32_t black = 16 << 8;
  double luma_span = 219 << 8;
  double chroma_span = 224 << 8;
};

std::int32_t rounded(double value) { return static_cast<std::int32_t>(std::lround(value)); }

std::int32_t transformed(const YuvTransform& transform, std::size_t channel, const Sample3& input, std::int32_t most) {
  std::int32_t sum = transform.result_offset[channel];
  for (std::size_t i = 0; i < 3; ++i) sum += transform.matrix[channel][i] * (input[i] - transform.input_offset[i]);
  return std::clamp(sum >> transform.shift, 0, most);
}

template <std::size_t count>
struct ChromaTaps {
  std::array<std::size_t, count> places;
  std::array<std::int32_t, count> weights;
};

std::size_t in_field(const ChromaAxis& axis, int place, int field, int count) {
  const int nearest = std::clamp(place, 0, (count - 1 - field) >> (axis.fields - 1)) * axis.fields + field;
  return static_cast<std::size_t>(nearest);
}

// Linear interpolation. The weights add up to 4.
ChromaTaps<2> chroma_for(const ChromaAxis& axis, std::size_t pixel) {
  if (axis.is_halved == 0) return {{pixel, pixel}, {4, 0}};
  const int field = static_cast<int>(pixel) & (axis.fields - 1);
  const int quarters = 2 * (static_cast<int>(pixel) >> (axis.fields - 1)) - 1 + axis.is_cosited;
  const int count = (axis.pixels + 1) / 2;
  return {{in_field(axis, quarters >> 2, field, count), in_field(axis, (quarters >> 2) + 1, field, count)},
          {4 - (quarters & 3), quarters & 3}};
}

// Low-pass filters that undo that interpolation: exactly if chroma is cosited, and else nearly. The weights add up
// to 8.
ChromaTaps<5> pixels_for(const ChromaAxis& axis, std::size_t chroma) {
  ChromaTaps<5> taps{.weights = {0, 0, 8, 0, 0}};
  if (axis.is_halved != 0)
    taps.weights = axis.is_cosited != 0 ? std::array{-1, 2, 6, 2, -1} : std::array{0, -1, 5, 5, -1};
  const int field = static_cast<int>(chroma) & (axis.fields - 1);
  int next = (static_cast<int>(chroma) >> (axis.fields - 1) << axis.is_halved) - 2;
  for (std::size_t& place : taps.places) place = in_field(axis, next++, field, axis.pixels);
  return taps;
}

// Gives any run of a frame's RGB samples.
template <class Sample>
class YuvReader {
 public:
  YuvReader(const YuvFormat& format, Array planes)
      : format_(format),
        planes_(std::move(planes)),
        transform_(transform_to_rgb(format)),
        across_(ChromaAxis::across(format)),
        down_(ChromaAxis::down(format)) {}

  void operator()(std::size_t first, MutableBytes into) const {
    const std::size_t channels = format_.subsampling ? 3 : 1;
    const std::size_t row_length = format_.width * channels;
    for (std::span<Sample> rest = mutable_view_as<Sample>(into); !rest.empty();) {
      const std::size_t count = std::min(rest.size(), row_length - first % row_length);
      convert(first / row_length, first % row_length / channels, first % channels, rest.first(count));
      first += count;
      rest = rest.subspan(count);
    }
  }

 private:
  void convert(std::size_t y, std::size_t x, std::size_t channel, std::span<Sample> run) const {
    const std::span<const Sample> samples = view_as<Sample>(planes_.bytes());
    const std::size_t channels = format_.subsampling ? 3 : 1;
    const std::size_t chroma_width = format_.chroma_width();
    const std::size_t blue_at = format_.width * format_.height;
    const std::size_t red_at = blue_at + chroma_width * format_.chroma_height();
    const unsigned spare_bits = 16 - format_.bits;
    const auto filled = [&](std::size_t i) {
      return std::min(std::int32_t{samples[i]}, 0xffff >> spare_bits) << spare_bits;
    };
    const ChromaTaps rows = chroma_for(down_, y);
    for (auto next = run.begin(); next != run.end(); ++x, channel = 0) {
      const ChromaTaps columns = chroma_for(across_, x);
      const auto chroma = [&](std::size_t plane) {
        std::int32_t sum = 8;
        for (std::size_t i = 0; i < 4; ++i)
          sum += rows.weights[i / 2] * columns.weights[i % 2] *
                 filled(plane + rows.places[i / 2] * chroma_width + columns.places[i % 2]);
        return sum >> 4;
      };
      Sample3 yuv{filled(y * format_.width + x), neutral_chroma, neutral_chroma};
      if (channels == 3) yuv = {yuv[0], chroma(blue_at), chroma(red_at)};
      for (; channel < channels && next != run.end(); ++channel)
        *next++ = static_cast<Sample>(transformed(transform_, channel, yuv, std::numeric_limits<Sample>::max()));
    }
  }

  YuvFormat format_;
  Array planes_;
  YuvTransform transform_;
  ChromaAxis across_;
  ChromaAxis down_;
};

template <class Sample>
class YuvWriter {
 public:
  YuvWriter(const YuvFormat& format, const Array& pixels, const Array& planes)
      : format_(format),
        pixels_(pixels.values<Sample>()),
        planes_(planes.values<Sample>()),
        transform_(transform_from_rgb(format)) {}

  void write_luma(std::size_t y) const {
    const std::size_t step = format_.subsampling ? 1 : 0;
    for (std::size_t i = y * format_.width; i < (y + 1) * format_.width; ++i) {
      const Sample* rgb = &pixels_[i * (1 + 2 * step)];
      planes_[i] = result(0, {rgb[0] << spare_bits, rgb[step] << spare_bits, rgb[2 * step] << spare_bits});
    }
  }

  void write_chroma(std::size_t y) const {
    const std::size_t row_length = 3 * format_.width;
    const ChromaTaps rows = pixels_for(ChromaAxis::down(format_), y);
    std::vector<std::int32_t> filtered(row_length);
    for (std::size_t tap = 0; tap < rows.places.size(); ++tap) {
      const Sample* row = &pixels_[rows.places[tap] * row_length];
      const std::int32_t weight = rows.weights[tap] * (1 << spare_bits);
      for (std::size_t i = 0; weight != 0 && i < row_length; ++i) filtered[i] += weight * row[i];
    }
    const ChromaAxis across = ChromaAxis::across(format_);
    const std::size_t width = format_.chroma_width();
    for (std::size_t x = 0; x < width; ++x) {
      const ChromaTaps columns = pixels_for(across, x);
      Sample3 rgb{};
      for (std::size_t channel = 0; channel < 3; ++channel) {
        for (std::size_t tap = 0; tap < columns.places.size(); ++tap)
          rgb[channel] += columns.weights[tap] * filtered[3 * columns.places[tap] + channel];
        rgb[channel] = (rgb[channel] + 32) >> 6;
      }
      const std::size_t blue = format_.width * format_.height + y * width + x;
      planes_[blue] = result(1, rgb);
      planes_[blue + width * format_.chroma_height()] = result(2, rgb);
    }
  }

 private:
  static constexpr int spare_bits = 16 - 8 * sizeof(Sample);

  Sample result(std::size_t plane, const Sample3& rgb) const {
    return static_cast<Sample>(transformed(transform_, plane, rgb, (1 << format_.bits) - 1));
  }

  YuvFormat format_;
  std::span<const Sample> pixels_;
  std::span<Sample> planes_;
  YuvTransform transform_;
};

template <class Sample>
Array planes_from(const Array& pixels, const YuvFormat& format, std::size_t threads) {
  constexpr std::size_t rows_at_once = 64;
  Array planes(format.dtype(), {format.samples()});
  const YuvWriter<Sample> writer(format, pixels, planes);
  parallel_ranges(format.height, rows_at_once, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = begin; y < end; ++y) {
      writer.write_luma(y);
      if (format.subsampling && y < format.chroma_height()) writer.write_chroma(y);
    }
  });
  return planes;
}

}  // namespace

PixelLayout layout_of(const YuvFormat& format) {
  return {format.width, format.height, format.subsampling ? 3U : 1U, format.bits > 8 ? Depth::U16 : Depth::U8};
}

ChromaAxis ChromaAxis::across(const YuvFormat& format) {
  return {narrow<std::int32_t>(format.width), format.halves_columns(), format.siting != YuvFormat::Siting::Centre, 1};
}

ChromaAxis ChromaAxis::down(const YuvFormat& format) {
  const bool has_fields = format.is_interlaced && format.halves_rows() && format.height > 2;
  return {narrow<std::int32_t>(format.height), format.halves_rows(), format.siting == YuvFormat::Siting::TopLeft,
          has_fields ? 2 : 1};
}

YuvTransform transform_to_rgb(const YuvFormat& format) {
  const auto [red, blue] = luma_weights(format.matrix);
  const double green = 1 - red - blue;
  const YuvRange range(format);
  const int shift = format.bits > 8 ? 13 : 21;
  const double white = std::ldexp(format.bits > 8 ? 65535 : 255, shift);
  const std::int32_t luma = rounded(white / range.luma_span);
  const auto chroma = [&](double share) { return rounded(2 * share * white / range.chroma_span); };
  const std::int32_t half = 1 << (shift - 1);
  return {{{{luma, 0, chroma(1 - red)},
            {luma, chroma(-blue * (1 - blue) / green), chroma(-red * (1 - red) / green)},
            {luma, chroma(1 - blue), 0}}},
          {range.black, neutral_chroma, neutral_chroma},
          {half, half, half},
          shift};
}

YuvTransform transform_from_rgb(const YuvFormat& format) {
  constexpr int fraction_bits = 14;
  const auto [red, blue] = luma_weights(format.matrix);
  const YuvRange range(format);
  // Green takes up the rounding, so that grey stays grey.
  const auto row = [&](double span, double of_red, double of_blue, double of_grey) {
    const double scale = std::ldexp(span, fraction_bits) / (format.bits > 8 ? 65535 : 255 << 8);
    const Sample3 ends{rounded(of_red * scale), 0, rounded(of_blue * scale)};
    return Sample3{ends[0], rounded(of_grey * scale) - ends[0] - ends[2], ends[2]};
  };
  const int shift = fraction_bits + 16 - narrow<int>(format.bits);
  const auto offset = [&](std::int32_t level) { return (level << fraction_bits) + (1 << (shift - 1)); };
  return {{row(range.luma_span, red, blue, 1), row(range.chroma_span, -red / (2 - 2 * blue), 0.5, 0),
           row(range.chroma_span, 0.5, -blue / (2 - 2 * red), 0)},
          {},
          {offset(range.black), offset(neutral_chroma), offset(neutral_chroma)},
          shift};
}

Image read_yuv_frame(Input& input, YuvFrame frame, const DecodeOptions& options) {
  YuvFormat& format = frame.format;
  options.check_size(format.width, format.height);
  format.matrix = options.matrix.value_or(format.matrix);
  const PixelLayout layout = layout_of(format);
  if (options.header_only) return {.pixels = options.make_pixels(layout), .yuv = std::move(frame)};
  input.expect(format.bytes());
  const Shape shape{format.samples()};
  const Array planes =
      frame.planes.emplace(options.allocate ? options.allocate(format.dtype(), shape) : Array(format.dtype(), shape));
  input.read(planes.bytes());
  Array::Reader reader = YuvReader<std::uint8_t>(format, planes);
  if (format.bits > 8) reader = YuvReader<std::uint16_t>(format, planes);
  return {.pixels = Array::deferred(format.dtype(), pixel_shape(layout), std::move(reader)), .yuv = std::move(frame)};
}

Array planes_of(const Image& image, std::size_t threads) {
  const YuvFrame& frame = image.yuv.value();
  if (frame.planes) return *frame.planes;
  return frame.format.bits > 8 ? planes_from<std::uint16_t>(image.pixels, frame.format, threads)
                               : planes_from<std::uint8_t>(image.pixels, frame.format, threads);
}

YuvFormat yuv_format_for(const PixelLayout& result, const std::optional<YuvFrame>& source,
                         std::optional<Subsampling> subsampling, std::optional<YuvMatrix> matrix) {
  YuvFormat format = source ? source->format : YuvFormat{.is_full_range = !result.has_colour()};
  format.width = result.width;
  format.height = result.height;
  if (layout_of(format).depth != result.depth) format.bits = static_cast<unsigned>(result.depth);
  format.subsampling = subsampling.value_or(format.subsampling.value_or(Subsampling::Quartered));
  if (!result.has_colour()) format.subsampling.reset();
  // Y4M can name no other siting.
  if (format.bits > 8 || !format.halves_rows()) format.siting = YuvFormat::Siting::Left;
  format.matrix = matrix.value_or(source ? source->format.matrix : usual_matrix(result.height));
  return format;
}

}  // namespace gpuc

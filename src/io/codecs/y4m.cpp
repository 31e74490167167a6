#include "io/codecs/y4m.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "io/codecs/yuv.hpp"

namespace gpuc {
namespace {

using Tags = std::vector<std::string>;
using Siting = YuvFormat::Siting;

constexpr std::array<Named<Siting>, 3> y4m_sitings{
    {{"jpeg", Siting::Centre}, {"mpeg2", Siting::Left}, {"paldv", Siting::TopLeft}}};

// Gives what follows the keyword. It reads no further than the line, since the rest may not have come yet.
std::string read_y4m_line(Input& input, std::string_view keyword) {
  if (text_of(input.read(keyword.size())) != keyword) fail("damaged Y4M: {} is missing", keyword);
  std::string line;
  for (auto next = static_cast<char>(input.read(1)[0]); next != '\n'; next = static_cast<char>(input.read(1)[0])) {
    if (line.size() == max_y4m_line_bytes) fail("damaged Y4M: a line is longer than {} bytes", max_y4m_line_bytes);
    line += next;
  }
  if (line.ends_with('\r')) fail("damaged Y4M: a transfer as text has changed its line ends");
  return line;
}

std::optional<std::string_view> tag_value(const Tags& tags, std::string_view key) {
  const auto found = std::ranges::find_if(tags, [&](const std::string& tag) { return tag.starts_with(key); });
  return found == tags.end() ? std::nullopt : std::optional(std::string_view(*found).substr(key.size()));
}

void set_tag(Tags& tags, const std::string& key, std::string_view value) {
  const auto found = std::ranges::find_if(tags, [&](const std::string& tag) { return tag.starts_with(key); });
  (found == tags.end() ? tags.emplace_back() : *found) = key + std::string(value);
}

// Such as 420jpeg, 422, 444p10 or mono16.
void parse_sampling(std::string_view name, YuvFormat& format) {
  const bool is_grey = name.starts_with("mono");
  format.subsampling = value_named(subsamplings, name.substr(0, 3));
  const std::string_view rest = name.substr(std::min<std::size_t>(is_grey ? 4 : 3, name.size()));
  const std::optional<Siting> siting = rest.empty() ? Siting::Centre : value_named(y4m_sitings, rest);
  if (format.halves_rows() && siting) {
    format.siting = *siting;
    return;
  }
  const std::uint64_t bits = rest.empty() ? 8 : parse_count(rest.substr(rest.starts_with('p') ? 1 : 0)).value_or(0);
  if ((!is_grey && !format.subsampling) || bits < 8 || bits > 16)
    fail("Y4M in C{} is not supported; convert it to 4:2:0, 4:2:2, 4:4:4 or grey, of 8 to 16 bits", name);
  format.bits = static_cast<unsigned>(bits);
}

std::string sampling_name(const YuvFormat& format) {
  if (!format.subsampling) return format.bits > 8 ? fmt::format("mono{}", format.bits) : "mono";
  const std::string_view ratio = name_in(subsamplings, *format.subsampling);
  if (format.bits > 8) return fmt::format("{}p{}", ratio, format.bits);
  return fmt::format("{}{}", ratio, format.halves_rows() ? name_in(y4m_sitings, format.siting) : "");
}

YuvFormat format_in(const Tags& tags) {
  const auto side = [&](std::string_view key) {
    const std::optional<std::uint64_t> length = parse_count(tag_value(tags, key).value_or(""));
    if (!length) fail("damaged Y4M: its header has no number after {}", key);
    return *length;
  };
  YuvFormat format{side("W"), side("H")};
  parse_sampling(tag_value(tags, "C").value_or("420jpeg"), format);
  format.is_full_range = tag_value(tags, "XCOLORRANGE=").value_or(format.subsampling ? "" : "FULL") == "FULL";
  format.is_interlaced = tag_value(tags, "I") == "t" || tag_value(tags, "I") == "b";
  format.matrix =
      value_named(yuv_matrices, tag_value(tags, "XMATRIX=").value_or("")).value_or(usual_matrix(format.height));
  return format;
}

std::string ratio_of(std::uint64_t a, std::uint64_t b) {
  return fmt::format("{}:{}", a / std::gcd(a, b), b / std::gcd(a, b));
}

// For a stream that starts with this frame, unless its source had a frame rate.
double frame_period_ms(const Image& first) {
  return first.timing && first.timing->shortest_delay_ms > 0 ? std::max(first.timing->shortest_delay_ms, 1.0)
                                                             : usual_frame_ms;
}

// It keeps the source's tags, in their order, where they still hold.
std::string y4m_header(const Image& first) {
  const YuvFormat& format = first.yuv.value().format;
  Tags tags = first.yuv.value().stream_tags;
  const bool is_new = tags.empty();
  if (is_new) {
    const double delay_ms = frame_period_ms(first);
    tags = {"W0", "H0", "F" + ratio_of(1'000'000, static_cast<std::uint64_t>(std::min(1000 * delay_ms, 1e9))), "Ip",
            "A1:1"};
  }
  set_tag(tags, "W", std::to_string(format.width));
  set_tag(tags, "H", std::to_string(format.height));
  if (is_new || sampling_name(format_in(tags)) != sampling_name(format)) {
    set_tag(tags, "C", sampling_name(format));
    std::erase_if(tags, [](const std::string& tag) { return tag.starts_with("XYSCSS="); });
  }
  if (is_new || format_in(tags).is_full_range != format.is_full_range)
    set_tag(tags, "XCOLORRANGE=", format.is_full_range ? "FULL" : "LIMITED");
  // Y4M has no standard tag for it, and other programs pass over this one.
  if (format_in(tags).matrix != format.matrix) set_tag(tags, "XMATRIX=", name_in(yuv_matrices, format.matrix));
  return fmt::format("{} {}\n", y4m_signature, join(tags, " "));
}

class Y4mWriter final : public FrameWriter {
 public:
  Y4mWriter(const EncodeOptions& options, ByteSink sink) : threads_(options.threads), sink_(std::move(sink)) {}

  void add(const Image& frame) override {
    const YuvFormat& format = frame.yuv.value().format;
    const std::string start = format_ ? "" : y4m_header(frame);
    if (format_ && format != *format_) {
      fail("Y4M holds frames of one kind, and a {}x{} C{} follows a {}x{} C{}", format.width, format.height,
           sampling_name(format), format_->width, format_->height, sampling_name(*format_));
    }
    if (!format_) period_ms_ = frame_period_ms(frame);
    format_ = format;
    const Array planes = planes_of(frame, threads_);
    sink_(bytes_of(start));
    for (std::size_t copies = copies_of(frame); copies > 0; --copies) {
      sink_(bytes_of("FRAME" + frame.yuv.value().frame_tags + "\n"));
      sink_(planes.bytes());
    }
  }

 private:
  // Y4M has one frame rate, so a frame of an animation is repeated for as long as it is shown. None is dropped.
  std::size_t copies_of(const Image& frame) {
    constexpr double most_copies = 10'000;
    if (!frame.timing) return 1;
    unwritten_ms_ += frame.timing->delay_ms;
    const double copies = std::max(1.0, std::round(unwritten_ms_ / period_ms_));
    if (copies > most_copies)
      fail("Y4M has one frame rate, and a frame lasts over the limit of {} times as long as the shortest", most_copies);
    unwritten_ms_ -= copies * period_ms_;
    return static_cast<std::size_t>(copies);
  }

  std::size_t threads_;
  ByteSink sink_;
  std::optional<YuvFormat> format_;
  double period_ms_ = 0;
  double unwritten_ms_ = 0;  ///< How far the stream is behind the animation.
};

}  // namespace

Image read_y4m(Input& input, const DecodeOptions& options) {
  const std::string line = read_y4m_line(input, y4m_signature);
  Tags tags;
  for (const std::string_view tag : split(line, ' ')) {
    if (!tag.empty()) tags.emplace_back(tag);
  }
  YuvFrame stream{.format = format_in(tags), .stream_tags = tags};
  options.check_size(stream.format.width, stream.format.height);
  if (input.at_end()) fail("the video has no frames");
  return read_y4m_frame(input, std::move(stream), options);
}

Image read_y4m_frame(Input& input, YuvFrame stream, const DecodeOptions& options) {
  stream.frame_tags = read_y4m_line(input, "FRAME");
  Image image = read_yuv_frame(input, std::move(stream), options);
  image.format = ImageFormat::Y4m;
  return image;
}

bool reorder_y4m_fields(Tags& tags, const Reframing& change) {
  const std::optional<std::string_view> first = tag_value(tags, "I");
  if (first != "t" && first != "b") return true;
  const Affine& to_source = change.to_source;
  if (to_source.c[4] != 0 || std::abs(to_source.c[5]) != 1) return false;
  const bool starts_on_odd_row = std::lround(std::floor(to_source({0.5, 0.5})[1])) % 2 != 0;
  if (starts_on_odd_row) set_tag(tags, "I", first == "t" ? "b" : "t");
  return true;
}

// Square pixels, and those of unknown shape, stay so.
void reshape_y4m_pixels(Tags& tags, const Reframing& change) {
  const std::vector<std::size_t> sides =
      parse_counts(tag_value(tags, "A").value_or(""), ':').value_or(std::vector<std::size_t>());
  if (sides.size() != 2 || sides[0] == sides[1] || sides[0] == 0 || sides[1] == 0) return;
  const double stretch = change.scale[1] / change.scale[0];
  const auto [across, down] = change.transposed ? std::pair(sides[1], sides[0]) : std::pair(sides[0], sides[1]);
  if (std::abs(stretch - 1) < 0.01) return set_tag(tags, "A", ratio_of(across, down));
  constexpr std::uint64_t denominator = 7920;  // Those of the usual shapes divide it.
  const double numerator = static_cast<double>(across) / static_cast<double>(down) * stretch * denominator;
  set_tag(tags, "A", ratio_of(static_cast<std::uint64_t>(std::round(std::clamp(numerator, 1.0, 1e9))), denominator));
}

std::unique_ptr<FrameWriter> y4m_writer(const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<Y4mWriter>(options, std::move(sink));
}

void encode_y4m(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  Image frame = image;
  if (!frame.yuv) frame.yuv = {yuv_format_for(image.layout(), {}, options.subsampling, {})};
  Y4mWriter(options, sink).add(frame);
}

}  // namespace gpuc

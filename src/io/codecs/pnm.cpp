#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/byte_order.hpp"
#include "io/codecs/codec.hpp"

// The Netpbm family: PBM, PGM and PPM, as text or binary, PAM, and PFM.

namespace gpuc {
namespace {

constexpr std::array<std::string_view, 4> tuple_types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};

// Words and numbers between blanks and comments. It never looks past the blank that ends one.
class Scanner {
 public:
  explicit Scanner(Input& input) : input_(input) {}

  char first_of_word() {
    char c = ' ';
    while (is_blank(c)) c = next();
    return c;
  }

  std::string word() {
    constexpr std::size_t longest = 64;
    std::string text(1, first_of_word());
    for (char c = 0; !input_.at_end() && !is_blank(c = next());) {
      if (text.size() == longest) fail("damaged PNM: expected a number or a keyword");
      text += c;
    }
    return text;
  }

  std::size_t number(std::string_view what) {
    const std::string text = word();
    const std::optional<std::uint64_t> value = parse_count(text);
    if (!value) fail("damaged PNM: expected {}, found '{}'", what, text);
    return *value;
  }

  /// Whether the last word ended at a carriage return.
  bool ended_in_return() const { return last_ == '\r'; }

 private:
  static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  // A comment reads as the line end that closes it.
  char next() {
    std::array<std::uint8_t, 1> byte{};
    input_.read(byte);
    if (byte[0] == '#') {
      while (byte[0] != '\n' && byte[0] != '\r') input_.read(byte);
    }
    return last_ = static_cast<char>(byte[0]);
  }

  Input& input_;
  char last_ = 0;
};

struct Header {
  char kind = 0;  // What follows the P.
  PixelLayout layout;
  std::size_t maxval = 1;
  bool cmyk = false;
  bool little_endian = false;
  bool crlf = false;

  bool is_float() const { return kind == 'F' || kind == 'f'; }
  bool is_bitmap() const { return kind == '1' || kind == '4'; }
  bool is_text() const { return kind < '4'; }

  ImageFormat format() const {
    if (is_float()) return ImageFormat::Pfm;
    return kind == '7' ? ImageFormat::Pam : ImageFormat::Pnm;
  }

  // The fewest bytes that could hold the samples. In text, a sample of either depth may be a single digit.
  std::size_t least_bytes() const {
    if (is_bitmap()) return layout.bytes() / 8;
    return is_text() ? layout.bytes() / layout.sample_bytes() : layout.bytes();
  }
};

void read_pam_fields(Scanner& scanner, Header& header) {
  for (std::string key = scanner.word(); key != "ENDHDR"; key = scanner.word()) {
    if (key == "WIDTH") {
      header.layout.width = scanner.number("the width");
    } else if (key == "HEIGHT") {
      header.layout.height = scanner.number("the height");
    } else if (key == "DEPTH") {
      header.layout.channels = scanner.number("the depth");
    } else if (key == "MAXVAL") {
      header.maxval = scanner.number("the maxval");
    } else if (key == "TUPLTYPE") {
      header.cmyk = scanner.word().starts_with("CMYK");
    } else {
      fail("damaged PAM: unknown keyword '{}'", key);
    }
  }
  header.cmyk &= header.layout.channels >= 4;
  if (header.layout.channels < 1 || header.layout.channels > (header.cmyk ? 5U : 4U))
    fail("PAM of depth {} is not supported", header.layout.channels);
}

Header read_header(Input& input, Scanner& scanner) {
  Header header{.kind = static_cast<char>(input.read(2)[1])};
  header.crlf = starts_with(input.peek(2), "\r\n");
  if (header.kind == '7') {
    read_pam_fields(scanner, header);
  } else {
    header.layout.width = scanner.number("the width");
    header.layout.height = scanner.number("the height");
    header.layout.channels = header.kind == '3' || header.kind == '6' || header.kind == 'F' ? 3 : 1;
    if (header.is_float()) {
      // Only the sign has a meaning that readers agree on.
      const double scale = parse_number(scanner.word()).value_or(0);
      if (!std::isnormal(scale)) fail("damaged PFM: expected a scale that is not 0");
      header.little_endian = scale < 0;
    } else if (!header.is_bitmap()) {
      header.maxval = scanner.number("the maxval");
    }
  }
  if (header.maxval < 1 || header.maxval > 0xffff) fail("damaged PNM: its maxval is {}", header.maxval);
  header.layout.depth = header.is_float() ? Depth::F32 : header.maxval > 0xff ? Depth::U16 : Depth::U8;
  // Strictly, one blank ends the header. A file that has used CRLF from its first line means the pair.
  if (header.crlf && scanner.ended_in_return() && starts_with(input.peek(1), "\n")) input.read(1);
  return header;
}

void read_bitmap(Input& input, Scanner& scanner, bool as_text, const Array& pixels) {
  for (std::size_t y = 0; y < layout_of(pixels).height; ++y) {
    const MutableBytes row = pixels.row(y);
    const Bytes bits = input.read(as_text ? 0 : ceil_div(row.size(), 8));
    for (std::size_t x = 0; x < row.size(); ++x) {
      const int ink = as_text ? scanner.first_of_word() - '0' : bits[x / 8] >> (7 - x % 8) & 1;
      if (ink != 0 && ink != 1) fail("damaged PBM: expected 0 or 1");
      row[x] = ink == 1 ? 0 : 0xff;
    }
  }
}

template <class Sample>
void read_samples(Input& input, Scanner& scanner, const Header& header, MutableBytes bytes) {
  constexpr std::size_t full = std::numeric_limits<Sample>::max();
  const bool as_text = header.is_text();
  if (!as_text) {
    input.read(bytes);
    swap_if_little_endian(bytes, sizeof(Sample));
    if (header.maxval == full) return;
  }
  for (Sample& sample : mutable_view_as<Sample>(bytes)) {
    const std::size_t value = as_text ? scanner.number("a sample") : sample;
    if (value > header.maxval) fail("damaged PNM: a sample is {}, above the maxval of {}", value, header.maxval);
    sample = static_cast<Sample>((value * full + header.maxval / 2) / header.maxval);
  }
}

// PFM's rows run from the bottom up.
void read_floats(Input& input, const Header& header, const Array& pixels) {
  for (std::size_t y = layout_of(pixels).height; y-- > 0;) input.read(pixels.row(y));
  if (header.little_endian != (std::endian::native == std::endian::little))
    reverse_byte_order(pixels.bytes(), sizeof(float));
}

void write_floats(const Array& pixels, const ByteSink& sink) {
  const PixelLayout& layout = layout_of(pixels);
  const char* scale = std::endian::native == std::endian::little ? "-1.0" : "1.0";
  sink(bytes_of(fmt::format("P{}\n{} {}\n{}\n", layout.has_colour() ? 'F' : 'f', layout.width, layout.height, scale)));
  for (std::size_t y = layout.height; y-- > 0;) sink(pixels.row(y));
}

Bytes pack_bitmap(const Array& pixels) {
  const std::size_t stride = ceil_div(layout_of(pixels).width, 8);
  Bytes bits(stride * layout_of(pixels).height);
  for (std::size_t y = 0; y < layout_of(pixels).height; ++y) {
    const ByteView row = pixels.row(y);
    for (std::size_t x = 0; x < row.size(); ++x) {
      if (row[x] < 0x80) bits[y * stride + x / 8] |= static_cast<std::uint8_t>(0x80 >> x % 8);
    }
  }
  return bits;
}

}  // namespace

Image read_pnm(Input& input, const DecodeOptions& options) {
  Scanner scanner(input);
  const Header header = read_header(input, scanner);
  options.check_size(header.layout.width, header.layout.height);
  if (!options.header_only) input.expect(header.least_bytes());
  Image image{.pixels = options.make_pixels(header.layout),
              .format = header.format(),
              .colour = {header.cmyk ? ColourModel::Cmyk : ColourModel::Rgb},
              .maximum = header.maxval};
  if (options.header_only) return image;
  if (header.is_float()) {
    read_floats(input, header, image.pixels);
  } else if (header.is_bitmap()) {
    read_bitmap(input, scanner, header.is_text(), image.pixels);
  } else if (header.layout.depth == Depth::U8) {
    read_samples<std::uint8_t>(input, scanner, header, image.pixels.bytes());
  } else {
    read_samples<std::uint16_t>(input, scanner, header, image.pixels.bytes());
  }
  return image;
}

void encode_pnm(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  const auto [width, height, channels, depth] = image.layout();
  if (image.format == ImageFormat::Pfm) return write_floats(image.pixels, sink);
  if (image.format == ImageFormat::Pbm) {
    sink(bytes_of(fmt::format("P4\n{} {}\n", width, height)));
    return sink(pack_bitmap(image.pixels));
  }
  const int maxval = depth == Depth::U8 ? 0xff : 0xffff;
  sink(bytes_of(image.format == ImageFormat::Pam
                    ? fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n", width, height,
                                  channels, maxval, tuple_types.at(channels - 1))
                    : fmt::format("P{}\n{} {}\n{}\n", channels == 1 ? 5 : 6, width, height, maxval)));
  if (depth == Depth::U8) return sink(image.pixels.bytes());
  for (ByteView rest = image.pixels.bytes(); !rest.empty(); rest = rest.subspan(std::min(rest.size(), mebibyte))) {
    Bytes piece = to_bytes(rest.first(std::min(rest.size(), mebibyte)));
    swap_if_little_endian(piece, 2);
    sink(piece);
  }
}

}  // namespace gpuc

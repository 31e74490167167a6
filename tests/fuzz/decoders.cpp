// gpuc's own decoders on the host. Whatever one accepts, the usual library must read alike.

#include "fuzz/target.hpp"
#include "io/codecs/codec.hpp"
#include "oracles/libjpeg.hpp"
#include "oracles/libpng.hpp"

namespace gpuc::fuzz {
namespace {

// Three bytes for the layout, and then the zlib stream. Few streams would get past their checksum, so the same bytes
// are also tried as the filtered rows.
void png_pixels(std::string_view input) {
  const ByteView bytes = bytes_of(input);
  if (bytes.size() < 4) fail("it is too short");
  const PixelLayout layout{bytes[0] + 1U, bytes[1] + 1U, bytes[2] % 4U + 1, bytes[2] % 8 < 4 ? Depth::U8 : Depth::U16};
  for (const Bytes& stream : {to_bytes(bytes.subspan(3)), test::zlib_stream(bytes.subspan(3), 1)}) {
    const Bytes file = test::png_around(layout, stream, bytes[2] + 2U);
    const std::optional<Bytes> values = test::our_png_values(file, layout, 3);
    if (!values) continue;
    require(values == test::libpng_values(file), "the values are libpng's");
    return;
  }
  fail("it is declined");
}

std::vector<std::string> png_pixel_seeds() {
  std::string rows;
  for (int y = 0; y < 20; ++y) {
    rows += static_cast<char>(y / 2 % 5);
    for (int x = 0; x < 30; ++x) rows += static_cast<char>(x * y % 7);
  }
  std::vector<std::string> seeds{"\x09\x13\x02" + rows, "\x04\x13\x06" + rows};
  for (const int level : {0, 1, 9})
    seeds.push_back("\x09\x13\xf2" + std::string(text_of(test::zlib_stream(bytes_of(rows), level))));
  return seeds;
}

void progressive_jpeg(std::string_view input) {
  const std::vector<std::int32_t> coefficients = test::our_progressive_coefficients(input);
  if (coefficients.empty()) fail("it is declined");
  try {
    decode_jpeg(bytes_of(input), {});
  } catch (const Error&) {
    require(false, "libjpeg reads it too");
  }
  require(coefficients == test::coefficients_of(input), "the coefficients are libjpeg's");
}

std::vector<std::string> progressive_seeds() {
  std::vector<std::string> seeds;
  for (const std::size_t channels : {1U, 3U}) {
    const Image image{.pixels = make_pixels({35, 19, channels})};
    std::ranges::generate(image.pixels.bytes(),
                          [i = 0U]() mutable { return static_cast<std::uint8_t>(++i * 37 % 61); });
    std::string file;
    encode_jpeg(image, {}, [&](ByteView part) { file += text_of(part); });
    for (const test::Scans scans : {test::Scans::UsualProgression, test::Scans::RandomProgression})
      seeds.push_back(test::as_progressive(file, scans));
  }
  return seeds;
}

}  // namespace

std::vector<Target> decoder_targets() {
  return {{"png_pixels", png_pixels, png_pixel_seeds}, {"progressive", progressive_jpeg, progressive_seeds}};
}

}  // namespace gpuc::fuzz

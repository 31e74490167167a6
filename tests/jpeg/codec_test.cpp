// The device's codec beside libjpeg.

#include "formats/image/codec.hpp"

#include "base/parallel.hpp"
#include "image/device_pixels.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encoder.hpp"
#include "jpeg/oracle.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

using enum JpegRecipe::Content;
using enum JpegRecipe::Tables;

// What the device makes of a file, unless it declines. libjpeg's verdict is of no account here.
std::optional<Tensor> device_decoding(const Context& gpu, Convoy& convoy, const std::string& file,
                                      const jpeg::DecodeSettings& settings) {
  std::optional<Tensor> result;
  const auto decode = [&](const std::optional<JpegScan>& scan, ByteView bytes) {
    if (!scan) return DecodedScan();
    const auto outcome = jpeg::decode(gpu, convoy, *scan, bytes, settings);
    if (const auto* decoded = std::get_if<jpeg::Decoded>(&outcome)) result = decoded->samples;
    return DecodedScan();
  };
  decode_jpeg(bytes_of(file), {.decode_scan = decode});
  return result;
}

bool has_libjpeg_pixels(const std::optional<Tensor>& samples, const std::string& file) {
  return samples && std::ranges::equal(samples->download<std::uint8_t>(), decoded(file).pixels.bytes());
}

void check_decoding(const Context& gpu, const std::string& file) {
  Convoy convoy;
  const std::optional<Tensor> coefficients =
      device_decoding(gpu, convoy, file, {.persists = true, .stops_at_coefficients = true});
  REQUIRE(coefficients.has_value());
  CHECK((std::ranges::equal(view_as<std::int32_t>(coefficients->download<std::uint8_t>()), coefficients_of(file))));
  CHECK(has_libjpeg_pixels(device_decoding(gpu, convoy, file, {.persists = true}), file));
}

void check_encoding(const Context& gpu, JpegRecipe recipe) {
  recipe.tables = Standard;
  recipe.restart_interval = 0;
  Convoy convoy;
  bool ran = false;
  const EncodeOptions options{.quality = recipe.quality,
                              .subsampling = static_cast<Subsampling>(recipe.across + recipe.down - 2),
                              .encode_scan = [&](const std::optional<JpegScan>& scan, const Pixels& pixels) {
                                ran = true;
                                return std::make_shared<image::StagedPixels>(
                                    jpeg::encode(gpu, convoy, scan.value(), gpu.upload(pixels.bytes())));
                              }};
  std::string file;
  encode_jpeg(recipe.picture().image(), options, [&](ByteView bytes) { file += text_of(bytes); });
  CHECK(ran);
  CHECK((file == recipe.file()));
}

void check_both_ways(const Context& gpu, const JpegRecipe& recipe) {
  INFO(recipe.description());
  check_decoding(gpu, recipe.file());
  check_encoding(gpu, recipe);
}

TEST_SUITE("device") {
  TEST_CASE(
      "coefficients, pixels and files are libjpeg's to the bit, for random sizes, qualities, samplings and tables") {
    std::mt19937 random(6);
    for (int i = 0; i < 150; ++i)
      check_both_ways(shared_gpu(), JpegRecipe::random(random, i < 30 ? 6 : i < 120 ? 40 : 200));
    check_both_ways(shared_gpu(), {.layout = {1, 1, 3}});
    check_both_ways(shared_gpu(), {.layout = {65500, 1, 3}});
    check_both_ways(shared_gpu(), {.layout = {1, 65500, 1}, .across = 1, .down = 1});
  }

  TEST_CASE("streams that fall into step badly are right across workgroups") {
    const Context gpu = shared_gpu();
    check_both_ways(gpu, {.layout = {1400, 1100, 3}, .content = Flat, .tables = Optimal});
    check_both_ways(gpu, {.layout = {1000, 900, 3}, .content = Flat});
    check_both_ways(gpu, {.layout = {260, 200, 3}, .content = Noise, .quality = 100});
    check_both_ways(gpu, {.layout = {300, 200, 3}, .tables = Shared});
    check_both_ways(gpu, {.layout = {900, 700, 3}, .restart_interval = 1000});
  }

  TEST_CASE("unless it must persist, the decoder soon gives up a stream that never falls into step") {
    Convoy convoy;
    CHECK(!device_decoding(shared_gpu(), convoy, JpegRecipe{.layout = {1200, 900, 3}, .tables = Shared}.file(), {}));
    CHECK(device_decoding(shared_gpu(), convoy, JpegRecipe{.layout = {1200, 900, 3}}.file(), {}).has_value());
  }

  TEST_CASE("a stream that is mostly 0xff is stuffed whole") {
    const Picture checks = Picture::of({257, 64, 1}, {0, 255});
    const Sandbox box;
    box.write("in.pgm", checks.file("pgm"));
    const std::string file = imgproc_ok(box, "in.pgm - --format jpg --quality 100 --codec gpu").out;
    CHECK(std::ranges::count(file, '\xff') > narrow<std::ptrdiff_t>(file.size() / 16));
    CHECK((file == imgproc_ok(box, "in.pgm - --format jpg --quality 100 --codec cpu").out));
  }

  TEST_CASE("whatever the device accepts of a mutated stream, libjpeg reads alike") {
    std::mt19937 random(7);
    Convoy convoy;
    int accepted = 0;
    for (int i = 0; i < 300; ++i) {
      const JpegRecipe recipe = JpegRecipe::random(random, 48);
      std::string file = recipe.file();
      const std::size_t first = file.find("\xff\xda") + 8 + 2 * recipe.layout.channels;
      const std::size_t at = first + random() % (file.size() - 2 - first);
      if (i % 4 == 0) file.erase(at, 1 + random() % 3);
      if (i % 4 == 1) file.insert(at, 1 + random() % 3, static_cast<char>(random()));
      if (i % 4 >= 2) file[at] = static_cast<char>(file[at] ^ 1 << random() % 8);
      INFO(i, ": ", recipe.description());
      const std::optional<Tensor> samples = device_decoding(shared_gpu(), convoy, file, {.persists = true});
      if (samples) CHECK(has_libjpeg_pixels(samples, file));
      accepted += samples ? 1 : 0;
    }
    CHECK(accepted > 30);
    CHECK(accepted < 270);
  }

  TEST_CASE("pictures that share a convoy keep apart") {
    const Context gpu = shared_gpu();
    Convoy convoy;
    std::atomic<int> right = 0;
    parallel_for(48, 8, [&](std::size_t i) {
      std::mt19937 random(i);
      const std::string file = JpegRecipe::random(random, 64).file();
      right += has_libjpeg_pixels(device_decoding(gpu, convoy, file, {.persists = true}), file) ? 1 : 0;
    });
    CHECK(right == 48);
  }
}

}  // namespace
}  // namespace gpuc::test

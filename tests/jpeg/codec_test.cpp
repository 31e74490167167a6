// The device's codec beside libjpeg.

#include "base/fail.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encoder.hpp"
#include "jpeg/oracle.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

using enum JpegRecipe::Content;
using enum JpegRecipe::Tables;

// The device's decoding of each file of a batch, or nothing where it declines. There is no fallback to libjpeg.
std::vector<std::optional<Array>> device_decodings(const std::vector<std::string>& files,
                                                   const jpeg::DecodeSettings& settings) {
  const Context gpu = shared_gpu();
  StagingArena arena(gpu);
  std::vector<std::size_t> owners;
  std::vector<jpeg::Bitstream> bitstreams;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const ByteView file = bytes_of(files[i]);
    const JpegHeader header = read_jpeg_header(file, {});
    std::optional<jpeg::Bitstream> bitstream;
    if (header.scan) bitstream = jpeg::prepare_bitstream(*header.scan, header.scan_bytes, arena);
    if (header.progressive) bitstream = jpeg::prepare_coefficients(*header.progressive, file, arena);
    if (bitstream) {
      owners.push_back(i);
      bitstreams.push_back(*bitstream);
    }
  }
  std::vector<std::optional<Array>> results(files.size());
  for (std::size_t i = 0; const auto& outcome : jpeg::decode(gpu, bitstreams, settings)) {
    if (const Array* samples = std::get_if<Array>(&outcome)) results[owners[i]] = samples->to_host();
    ++i;
  }
  return results;
}

bool has_libjpeg_pixels(const std::optional<Array>& samples, const std::string& file) {
  return samples && std::ranges::equal(samples->bytes(), decoded(file).pixels.bytes());
}

void check_decoding(const std::vector<JpegRecipe>& recipes) {
  std::vector<std::string> files;
  files.reserve(recipes.size());
  for (const JpegRecipe& recipe : recipes) files.push_back(recipe.file());
  const auto coefficients = device_decodings(files, {.persists = true, .stops_at_coefficients = true});
  const auto pixels = device_decodings(files, {.persists = true});
  for (std::size_t i = 0; i < files.size(); ++i) {
    INFO(recipes[i].description());
    REQUIRE(coefficients[i].has_value());
    CHECK((std::ranges::equal(coefficients[i]->values<std::int32_t>(), coefficients_of(files[i]))));
    CHECK(has_libjpeg_pixels(pixels[i], files[i]));
  }
}

JpegPreamble preamble_for(const JpegRecipe& recipe, const JpegScan* tables) {
  const EncodeOptions options{.quality = recipe.quality,
                              .subsampling = static_cast<Subsampling>(recipe.across + recipe.down - 2),
                              .optimize = recipe.tables == Optimal};
  return jpeg_preamble(Image(), recipe.layout, options, tables).value();
}

void check_encoding(std::vector<JpegRecipe> recipes) {
  const Context gpu = shared_gpu();
  StagingArena arena(gpu);
  std::vector<JpegPreamble> preambles;
  std::vector<Staging> staged;
  for (JpegRecipe& recipe : recipes) {
    if (recipe.tables != Optimal) recipe.tables = Standard;
    recipe.restart_interval = 0;
    const Image image = recipe.picture().image();
    preambles.push_back(preamble_for(recipe, nullptr));
    image.pixels.read(0, staged.emplace_back(arena.allocate(image.pixels.size_bytes())).bytes());
  }
  Batch batch = gpu.batch();
  std::vector<jpeg::Picture> pictures;
  for (std::size_t i = 0; const Tensor& pixels : upload_all(gpu, batch, staged)) {
    pictures.push_back({&preambles[i].scan, pixels, recipes[i].tables == Optimal});
    ++i;
  }
  batch.submit();
  for (std::size_t i = 0; const Staging& scan : jpeg::encode(gpu, pictures)) {
    INFO(recipes[i].description());
    const Bytes start = preamble_for(recipes[i], recipes[i].tables == Optimal ? &preambles[i].scan : nullptr).bytes;
    CHECK((fmt::format("{}{}{}", text_of(start), text_of(scan.bytes()), jpeg_end) == recipes[i].file()));
    ++i;
  }
}

// As one batch.
void check_both_ways(const std::vector<JpegRecipe>& recipes) {
  check_decoding(recipes);
  check_encoding(recipes);
}

JpegRecipe random_progressive(std::mt19937& random, std::size_t side) {
  JpegRecipe recipe = JpegRecipe::random(random, side);
  recipe.scans = random() % 2 == 0 ? Scans::UsualProgression : Scans::RandomProgression;
  return recipe;
}

TEST_CASE("a progressive file's coefficients are libjpeg's, for random progressions") {
  std::mt19937 random(8);
  for (int i = 0; i < 150; ++i) {
    const JpegRecipe recipe = random_progressive(random, i % 10 == 0 ? 200 : 40);
    const std::string file = recipe.file();
    CHECK_MESSAGE((our_progressive_coefficients(file) == coefficients_of(file)), recipe.description());
  }
}

TEST_CASE("whatever is accepted of a mutated progressive file, libjpeg reads alike") {
  std::mt19937 random(9);
  int accepted = 0;
  for (int i = 0; i < 600; ++i) {
    std::string file = random_progressive(random, 24).file();
    const std::size_t first = file.find("\xff\xda") + 16;
    const std::size_t at = first + random() % (file.size() - first);
    if (i % 4 == 0) file.erase(at, i % 8 == 0 ? file.size() : 1 + random() % 3);
    if (i % 4 == 1) file.insert(at, 1 + random() % 3, static_cast<char>(random()));
    if (i % 4 >= 2) file[at] = static_cast<char>(file[at] ^ 1 << random() % 8);
    const std::vector<std::int32_t> coefficients = our_progressive_coefficients(file);
    if (coefficients.empty()) continue;
    ++accepted;
    CHECK_NOTHROW(decoded(file));
    CHECK_MESSAGE((coefficients == coefficients_of(file)), i);
  }
  CHECK(accepted > 20);
  CHECK(accepted < 400);
}

TEST_SUITE("device") {
  TEST_CASE("progressive pictures have libjpeg's pixels, alone and in a batch with baseline ones") {
    std::mt19937 random(10);
    check_decoding({random_progressive(random, 300)});
    std::vector<JpegRecipe> recipes;
    recipes.reserve(60);
    for (int i = 0; i < 60; ++i)
      recipes.push_back(i % 3 == 0 ? JpegRecipe::random(random, 50) : random_progressive(random, 50));
    check_decoding(recipes);
  }

  TEST_CASE(
      "coefficients, pixels and files are libjpeg's to the bit, for random sizes, qualities, samplings and tables") {
    std::mt19937 random(6);
    for (const std::size_t count : {1U, 2U, 3U, 17U, 127U}) {
      std::vector<JpegRecipe> recipes;
      recipes.reserve(count);
      for (std::size_t i = 0; i < count; ++i)
        recipes.push_back(JpegRecipe::random(random, i % 5 == 1 ? 6 : i % 5 == 0 ? 200 : 40));
      check_both_ways(recipes);
    }
    check_both_ways(
        {{.layout = {1, 1, 3}}, {.layout = {65500, 1, 3}}, {.layout = {1, 65500, 1}, .across = 1, .down = 1}});
  }

  TEST_CASE("streams that synchronise badly are right across workgroups") {
    check_both_ways({{.layout = {1400, 1100, 3}, .content = Flat, .tables = Optimal},
                     {.layout = {1000, 900, 3}, .content = Flat},
                     {.layout = {260, 200, 3}, .content = Noise, .quality = 100},
                     {.layout = {300, 200, 3}, .tables = Shared},
                     {.layout = {900, 700, 3}, .restart_interval = 1000}});
  }

  TEST_CASE("unless it must persist, the decoder soon gives up a stream that never synchronises") {
    const auto results = device_decodings(
        {JpegRecipe{.layout = {1200, 900, 3}, .tables = Shared}.file(), JpegRecipe{.layout = {1200, 900, 3}}.file()},
        {});
    CHECK(!results[0]);
    CHECK(results[1].has_value());
  }

  TEST_CASE("a stream that is mostly 0xff is stuffed whole") {
    const Picture checks = Picture::of({257, 64, 1}, {0, 255});
    const Sandbox box;
    box.write("in.pgm", checks.file("pgm"));
    const std::string file = imgproc_ok(box, "in.pgm - --format jpg --quality 100 --codec gpu").out;
    CHECK(std::ranges::count(file, '\xff') > narrow<std::ptrdiff_t>(file.size() / 16));
    CHECK((file == imgproc_ok(box, "in.pgm - --format jpg --quality 100 --codec cpu").out));
  }

  TEST_CASE("whatever the device accepts of a mutated stream, libjpeg reads alike, and its neighbours are unharmed") {
    std::mt19937 random(7);
    std::vector<std::string> files;
    for (int i = 0; i < 300; ++i) {
      const JpegRecipe recipe = JpegRecipe::random(random, 48);
      std::string file = files.emplace_back(recipe.file());
      const std::size_t first = file.find("\xff\xda") + 8 + 2 * recipe.layout.channels;
      const std::size_t at = first + random() % (file.size() - 2 - first);
      if (i % 4 == 0) file.erase(at, 1 + random() % 3);
      if (i % 4 == 1) file.insert(at, 1 + random() % 3, static_cast<char>(random()));
      if (i % 4 >= 2) file[at] = static_cast<char>(file[at] ^ 1 << random() % 8);
      files.push_back(file);
    }
    const auto results = device_decodings(files, {.persists = true});
    int accepted = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const bool is_mutated = i % 2 == 1;
      if (results[i] || !is_mutated) CHECK_MESSAGE(has_libjpeg_pixels(results[i], files[i]), i);
      accepted += is_mutated && results[i] ? 1 : 0;
    }
    CHECK(accepted > 30);
    CHECK(accepted < 270);
  }
}

}  // namespace
}  // namespace gpuc::test

// gpuc's own PNG decoder and encoders, beside libpng and zlib.

#include <cmath>
#include <random>

#include <fmt/core.h>

#include "gpu/arena.hpp"
#include "io/codecs/deflate.hpp"
#include "oracles/libpng.hpp"
#include "png/encoder.hpp"
#include "support/device.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

PixelLayout random_layout(std::mt19937& random, std::size_t side) {
  return {1 + random() % side, 1 + random() % side, 1 + random() % 4, random() % 3 == 0 ? Depth::U16 : Depth::U8};
}

// Any bytes are the filtered form of some picture.
Bytes random_filtered_rows(const PixelLayout& layout, std::mt19937& random) {
  Bytes rows((layout.row_bytes() + 1) * layout.height);
  const std::size_t spread = random() % 2 == 0 ? 256 : 3;
  std::ranges::generate(rows, [&] { return static_cast<std::uint8_t>(random() % spread - 1); });
  for (std::size_t at = 0; at < rows.size(); at += layout.row_bytes() + 1)
    rows[at] = static_cast<std::uint8_t>(random() % 5);
  return rows;
}

enum class Look { Photograph, Noise, Tiles, Flat, HalfFlat, RepeatedRows };

Image picture_like(Look look, const PixelLayout& layout, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<float> grain(0, 2);
  Image image{.pixels = make_pixels(layout), .format = ImageFormat::Png};
  const std::size_t period = 50 * layout.pixel_bytes();
  for (std::size_t y = 0; y < layout.height; ++y) {
    const MutableBytes row = image.pixels.row(y);
    const bool is_flat = look == Look::Flat || (look == Look::HalfFlat && y < layout.height / 2);
    for (std::size_t x = 0; x < row.size(); ++x) {
      const float wave = 128 + 90 * std::sin(0.004F * static_cast<float>(x + 3 * y)) + grain(random);
      row[x] = static_cast<std::uint8_t>(look == Look::Noise ? random() : static_cast<std::size_t>(wave));
      if (look == Look::Tiles && x >= period) row[x] = row[x - period];
      if (look == Look::RepeatedRows && y >= 13) row[x] = image.pixels.row(y - 13)[x];
      if (is_flat) row[x] = 200;
    }
  }
  return image;
}

Bytes png_of(const Image& image, const EncodeOptions& options = {}) {
  Bytes file;
  encode_png(image, options, [&](ByteView part) { append(file, part); });
  return file;
}

TEST_CASE("rows are libpng's, for every filter, layout and way of cutting the stream") {
  std::mt19937 random(1);
  for (std::size_t i = 0; i < 120; ++i) {
    const PixelLayout layout = random_layout(random, i % 30 == 0 ? 900 : 30);
    const Bytes stream = zlib_stream(random_filtered_rows(layout, random), static_cast<int>(i % 7));
    const Bytes file = png_around(layout, stream, std::size_t{2} << random() % 18);
    const std::optional<Bytes> wanted = libpng_values(file);
    REQUIRE(wanted.has_value());
    CHECK_MESSAGE((our_png_values(file, layout, 1 + random() % 40, 1 + random() % 2) == wanted), i);
  }
}

TEST_CASE("a flawed stream is left to libpng, which refuses all but spare data") {
  std::mt19937 random(2);
  const PixelLayout layout{400, 300, 3};
  const Bytes rows = random_filtered_rows(layout, random);
  const Bytes stream = zlib_stream(rows, 1);
  const auto changed = [](Bytes bytes, std::size_t at, std::uint8_t bits) {
    bytes.at(at) ^= bits;
    return bytes;
  };
  const auto longer = [](Bytes bytes) {
    bytes.push_back(0);
    return bytes;
  };
  const Sandbox box;
  const auto outcome_for = [&](const Bytes& flawed) {
    const Bytes file = png_around(layout, flawed);
    for (const std::size_t threads : {1U, 2U}) CHECK(!our_png_values(file, layout, 7, threads));
    return imgproc(box, "- - --format raw", text_of(file));
  };
  for (const Bytes& damaged :
       {changed(stream, stream.size() - 1, 1), changed(stream, stream.size() / 2, 16), changed(stream, 1, 1),
        to_bytes(ByteView(stream).first(stream.size() - 9)), to_bytes(ByteView(stream).first(stream.size() - 2)),
        zlib_stream(ByteView(rows).first(rows.size() - 1)),
        zlib_stream(changed(rows, 299 * (layout.row_bytes() + 1), 8))}) {
    const Outcome outcome = outcome_for(damaged);
    CHECK(outcome.err == Holding{"damaged PNG"});
    CHECK(outcome.out.empty());
  }
  const Bytes values = libpng_values(png_around(layout, stream)).value();
  for (const Bytes& spare : {longer(stream), zlib_stream(longer(rows))})
    CHECK((outcome_for(spare).out == text_of(values)));
}

TEST_CASE("PngSuite's ordinary files have libpng's values") {
  const auto corpus = corpus_or_skip();
  if (!corpus) return;
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(*corpus / "pngsuite")) {
    // A name is the feature, n if it is not interlaced, the colour type and the depth, as in basn2c08.png.
    const std::string name = entry.path().filename();
    if (name.size() != 12 || name[0] == 'x' || name[3] != 'n' || name.substr(6, 2) < "08") continue;
    const std::string file = read_file(entry.path());
    PixelLayout layout = decode_png(bytes_of(file), {.header_only = true}).layout();
    layout.channels = std::array{1U, 0U, 3U, 1U, 2U, 0U, 4U}.at(bytes_of(file)[25]);
    const std::optional<Bytes> ours = our_png_values(bytes_of(file), layout);
    if (!ours) continue;
    CHECK_MESSAGE((ours == libpng_values(bytes_of(file))), name);
    ++compared;
  }
  CHECK(compared > 50);
}

TEST_CASE("a block of literals is one that zlib expands, however uneven its counts") {
  std::mt19937 random(3);
  for (const double fall : {0.001, 0.1, 0.4, 0.7, 0.999999}) {
    std::geometric_distribution<unsigned> value(fall);
    Bytes bytes(1 + random() % 100'000);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(value(random)); });
    const LiteralCode code(count_bytes(bytes));
    Bytes block(code.block_bytes() + 8, 0xaa);
    code.encode(bytes, true, block);
    Bytes stream = to_bytes(bytes_of(zlib_header));
    append(stream, ByteView(block).first(code.block_bytes()));
    append(stream, ByteView(zlib_stream(bytes, 0)).subspan(zlib_stream(bytes, 0).size() - 4));
    CHECK((zlib_expand(stream, bytes.size()) == bytes));
  }
}

TEST_CASE("libpng reads what is written, and it is not much larger than with LZ77 matching on every strip") {
  for (const Look look : {Look::Photograph, Look::Noise, Look::Tiles, Look::Flat, Look::HalfFlat, Look::RepeatedRows}) {
    const Image image = picture_like(look, {610, 330, 3});
    const Bytes file = png_of(image, {.threads = 3});
    INFO(static_cast<int>(look));
    CHECK((libpng_values(file) == to_bytes(image.pixels.bytes())));
    CHECK((file == png_of(image)));
    CHECK(file.size() < png_of(image, {.compression = 2}).size() * 3 / 2 + 4000);
  }
}

TEST_SUITE("device") {
  TEST_CASE("the device writes the host's bytes, and leaves it only the strips that need matches") {
    std::mt19937 random(4);
    std::vector<Image> images{picture_like(Look::Photograph, {610, 330, 3}), picture_like(Look::Tiles, {610, 200, 3}),
                              picture_like(Look::HalfFlat, {610, 600, 3}), picture_like(Look::Photograph, {1, 9000, 1}),
                              picture_like(Look::Noise, {65536, 3, 4})};
    for (unsigned i = 0; i < 16; ++i) {
      PixelLayout layout = random_layout(random, 100);
      layout.height += 8192 / layout.row_bytes();
      images.push_back(picture_like(i % 2 == 0 ? Look::Photograph : Look::Noise, layout, i));
    }
    const Context gpu = shared_gpu();
    StagingArena arena(gpu);
    std::vector<Staging> staged;
    for (const Image& image : images)
      image.pixels.read(0, staged.emplace_back(arena.allocate(image.pixels.size_bytes())).bytes());
    Batch batch = gpu.batch();
    std::vector<png::Picture> pictures;
    for (const Tensor& pixels : upload_all(gpu, batch, staged))
      pictures.push_back({images[pictures.size()].layout(), pixels});
    batch.submit();

    const std::vector<png::Strips> encoded = png::encode(gpu, pictures);
    std::vector<std::ptrdiff_t> on_device;
    for (std::size_t i = 0; i < images.size(); ++i) {
      Bytes file;
      encode_png_from(encoded[i], images[i], images[i].layout(), {}, [&](ByteView part) { append(file, part); });
      CHECK_MESSAGE((file == png_of(images[i])), i);
      CHECK_MESSAGE((libpng_values(file) == to_bytes(images[i].pixels.bytes())), i);
      on_device.push_back(std::ranges::count_if(encoded[i], &std::optional<PngStrip>::has_value));
    }
    CHECK((std::ranges::equal(std::span(on_device).first(3), std::array{3, 0, 3})));
    CHECK(std::ranges::count(on_device, 0) < 4);
  }

  TEST_CASE("a batch of PNGs is the same from either encoder") {
    const Sandbox box;
    for (const Look look : {Look::Photograph, Look::Flat, Look::HalfFlat})
      box.write(fmt::format("in/{}.png", static_cast<int>(look)), text_of(png_of(picture_like(look, {300, 620, 3}))));
    box.write("in/small.png", Picture::random({5, 5, 4}).file("png"));
    const std::string said = imgproc_ok(box, "-v --flip h --codec gpu in -o gpu/").err;
    CHECK(said == Holding{"0.png: PNG encoded on the GPU"});
    CHECK(said == Holding{"small.png: PNG encoded on the CPU: it is small"});
    imgproc_ok(box, "--flip h --codec cpu in -o cpu/");
    for (const std::string& name : box.files("in"))
      CHECK_MESSAGE((box.read("gpu/" + name) == box.read("cpu/" + name)), name);
  }
}

}  // namespace
}  // namespace gpuc::test

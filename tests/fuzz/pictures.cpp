// Pictures, their metadata, and LUTs.

#include <algorithm>
#include <cstdlib>

#include "formats/cube.hpp"
#include "formats/image/formats.hpp"
#include "formats/image/jpeg_metadata.hpp"
#include "formats/image/png_metadata.hpp"
#include "formats/image/reader.hpp"
#include "formats/metadata/edit.hpp"
#include "formats/metadata/exif.hpp"
#include "formats/metadata/iptc.hpp"
#include "fuzz/target.hpp"
#include "gpu/context.hpp"
#include "image/process.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/scan_bytes.hpp"

namespace gpuc::fuzz {
namespace {

using namespace std::string_literals;

constexpr std::size_t most_pixels = 20'000;

Metadata full_metadata() {
  Exif exif;
  exif.set_integer(exif.main, exif_tag::orientation, 6);
  exif.set_integer(exif.photo, exif_tag::pixel_width, 70'000);
  exif.photo[exif_tag::maker_note] = Exif::Field::of_bytes(bytes_of("a maker's note"));
  exif.gps[2] = exif.interoperability[1] = Exif::Field::of_bytes(bytes_of("north"));
  return {.exif = exif.serialise(),
          .xmp =
              "<x:xmpmeta xmlns:x='adobe:ns:meta/'><r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
              "<r:Description xmlns:t='http://ns.adobe.com/tiff/1.0/' t:Orientation='3'><t:GPS><t:a>1</t:a></t:GPS>"
              "</r:Description></r:RDF></x:xmpmeta>",
          .iptc = to_bytes(bytes_of("\x1c\2\x74\0\4mine"s)),
          .texts = {{"Comment", "caf\xc3\xa9"}},
          .dots_per_inch = {{300, 300}}};
}

std::string encoded(const Image& image, const EncodeOptions& options = {}) {
  std::string file;
  encode_image(image, options, [&](ByteView bytes) { file += text_of(bytes); });
  return file;
}

std::string sample(ImageFormat format, const PixelLayout& layout, const EncodeOptions& options = {},
                   Metadata metadata = {}) {
  const Image image{.pixels = Pixels(fit_layout(layout, format)), .metadata = std::move(metadata), .format = format};
  std::ranges::generate(image.pixels.bytes(), [i = 0U]() mutable { return static_cast<std::uint8_t>(++i * 37 % 61); });
  return encoded(image, options);
}

// All that imgproc does with a file.
void picture(std::string_view input) {
  ImageReader reader(file_of(input), {.max_pixels = most_pixels});
  while (const std::optional<ImageReader::Frame> frame = reader.next()) {
    Image image = (*frame)();
    const ImageFormat format = traits_of(image.format).encode ? image.format : ImageFormat::Png;
    image::Recipe recipe;
    recipe.output.srgb.set("true");
    require(!encoded(image::process_on_cpu(std::move(image), recipe, format)).empty(), "it is written");
  }
}

std::vector<std::string> pnm_seeds() {
  return {"P1\n# comment\n3 2\n101 010",
          "P2 2 1 15\r\n3 15\r\n",
          "P3 1 1 1000 1 2 3",
          "P4 9 1\nabP5 1 1 255\nc",
          sample(ImageFormat::Ppm, {3, 2, 3, Depth::U16}),
          sample(ImageFormat::Pam, {3, 2, 2})};
}

std::vector<std::string> other_seeds() {
  using enum ImageFormat;
  std::vector<std::string> seeds{"GIF89a\1\0\1\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s};
  for (const ImageFormat format : {Png, Tiff, WebP, Bmp, Tga, Hdr, Npy})
    seeds.push_back(sample(format, {9, 3, 4}, {}, full_metadata()));
  return seeds;
}

void jpeg_markers(std::string_view input) {
  const auto unstuff = [](const std::optional<JpegScan>& /*scan*/, ByteView bytes) -> std::optional<DecodedScan> {
    Bytes room(bytes.size());
    for (const std::size_t intervals : {1U, 2U}) jpeg::unstuff(bytes, intervals, room);
    return std::nullopt;
  };
  const Image image = decode_jpeg(bytes_of(input), {.max_pixels = most_pixels, .decode_scan = unstuff});
  const Metadata again = metadata_of(jpeg_segments_of(image.metadata));
  require(again.exif == image.metadata.exif && again.icc == image.metadata.icc, "segments read back");
  picture(input);
}

std::vector<std::string> jpeg_seeds() {
  Metadata metadata = full_metadata();
  metadata.icc = to_bytes(bytes_of("not a profile"));
  return {sample(ImageFormat::Jpeg, {9, 9, 3}, {}, metadata), sample(ImageFormat::Jpeg, {8, 8, 1})};
}

Image with_metadata(const Metadata& metadata) {
  Image image = read_image(file_of("P3 2 1 9 0 4 9 9 9 1"));
  image.metadata = metadata;
  image.colour = declared_colour_space(image);
  return image;
}

void edit_every_way(const Metadata& metadata) {
  for (const auto& [name, policy] : metadata_policies) {
    const Reframing frame{.size = {5, 70'000}, .scale = {0.5, 0.5}, .offset = {3, 0}, .kept = {0.5, 1}};
    const Metadata edited = edit_metadata(metadata, policy, {frame, orientation_of(metadata), true}).metadata;
    const std::optional<Exif> exif = Exif::parse(edited.exif);
    require(policy == MetadataPolicy::All || !exif || exif->gps.empty(), "no position is left");
    png_chunks_of(edited);
  }
}

void exif(std::string_view input) {
  edit_every_way({.exif = to_bytes(bytes_of(input))});
  const std::optional<Exif> parsed = Exif::parse(bytes_of(input));
  if (!parsed) return;
  const std::optional<Exif> again = Exif::parse(parsed->serialise());
  const auto same = [](const auto& a, const auto& b) { return a.first == b.first && a.second.value == b.second.value; };
  require(again && std::ranges::equal(again->main, parsed->main, same) &&
              std::ranges::equal(again->photo, parsed->photo, same),
          "EXIF reads back");
}

// A PNG chunk's type, and then its data. Whole files would never get past their checksums.
void png_chunk(std::string_view input) {
  Metadata metadata;
  std::size_t room = mebibyte;
  const std::string_view type = input.substr(0, 4);
  if (!absorb_png_chunk(type, bytes_of(input.substr(type.size())), metadata, room)) return;
  interpret_png_colour(metadata);
  edit_every_way(metadata);
  image::process_on_cpu(with_metadata(metadata), image::Recipe(), ImageFormat::Pam);
}

std::vector<std::string> png_chunk_seeds() {
  Metadata metadata = full_metadata();
  metadata.icc = metadata.exif;
  std::vector<std::string> seeds;
  for (const PngChunk& chunk : png_chunks_of(metadata)) seeds.push_back(chunk.type + std::string(text_of(chunk.data)));
  return seeds;
}

void cube(std::string_view input) {
  const auto [curves, lattice] = parse_cube(input, "input");
  require(curves.values.size() == 3 * curves.size &&
              lattice.values.size() == 3 * lattice.size * lattice.size * lattice.size,
          "the tables are whole");
  image::Recipe recipe;
  for (image::Parameter* parameter : recipe.parameters()) {
    if (parameter->description().name == "lut") parameter->set("input");
  }
  for (const auto& operation : recipe.operations)
    operation->prepare([&](const std::string&) { return std::string(input); });
  image::process_on_cpu(read_image(file_of("P3 2 1 9 0 4 9 9 9 1")), recipe, ImageFormat::Pam);
}

std::vector<std::string> cube_seeds() {
  const std::string corners = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1.5\n";
  return {"TITLE \"x\"\r\nDOMAIN_MAX 2 2 2\r\nLUT_3D_SIZE 2 # comment\r\n" + corners,
          "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 1\nLUT_3D_SIZE 2\n0 0 0\n1 1 1\n" + corners};
}

// Whatever the device's decoder accepts, libjpeg must read alike.
void entropy(std::string_view input) {
  const char* device = std::getenv("GPUC_TEST_DEVICE");
  static const Context gpu({.device = parse_device_choice(device ? device : "llvmpipe")});
  std::optional<Bytes> samples;
  const auto decode = [&](const std::optional<JpegScan>& scan, ByteView bytes) {
    Convoy convoy;
    if (!scan) fail("it is not for the device");
    const auto outcome = jpeg::decode(gpu, convoy, *scan, bytes, {.persists = true});
    if (const auto* decoded = std::get_if<jpeg::Decoded>(&outcome)) samples = decoded->samples.download<std::uint8_t>();
    return DecodedScan();
  };
  decode_jpeg(bytes_of(input), {.max_pixels = most_pixels, .decode_scan = decode});
  if (!samples) fail("the device declines it");
  try {
    require(std::ranges::equal(*samples, decode_jpeg(bytes_of(input), {}).pixels.bytes()), "the pixels are libjpeg's");
  } catch (const Error&) {
    require(false, "libjpeg reads it too");
  }
}

std::vector<std::string> entropy_seeds() {
  return {sample(ImageFormat::Jpeg, {40, 33, 3}), sample(ImageFormat::Jpeg, {17, 9, 1}, {.quality = 100}),
          sample(ImageFormat::Jpeg, {24, 24, 3}, {.quality = 30, .subsampling = Subsampling::Full}),
          sample(ImageFormat::Jpeg, {35, 8, 3}, {.subsampling = Subsampling::Halved})};
}

}  // namespace

std::vector<Target> picture_targets() {
  return {{"pnm", picture, pnm_seeds},
          {"pictures", picture, other_seeds},
          {"jpeg_markers", jpeg_markers, jpeg_seeds},
          {"exif", exif, [] { return std::vector{std::string(text_of(full_metadata().exif))}; }},
          {"png_chunk", png_chunk, png_chunk_seeds},
          {"cube", cube, cube_seeds},
          {"entropy", entropy, entropy_seeds, true}};
}

}  // namespace gpuc::fuzz

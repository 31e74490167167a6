// Pictures, their metadata, and LUTs.

#include <algorithm>
#include <cstdlib>

#include "base/byte_reader.hpp"
#include "fuzz/target.hpp"
#include "gpu/context.hpp"
#include "image/process.hpp"
#include "io/codecs/boxes.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/jpeg_metadata.hpp"
#include "io/codecs/png_metadata.hpp"
#include "io/codecs/reader.hpp"
#include "io/colour/icc.hpp"
#include "io/cube.hpp"
#include "io/metadata/edit.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/gdal_tags.hpp"
#include "io/metadata/iptc.hpp"
#include "io/metadata/summary.hpp"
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
  const Image image{
      .pixels = make_pixels(fit_layout(layout, format)), .metadata = std::move(metadata), .format = format};
  std::ranges::generate(image.pixels.bytes(), [i = 0U]() mutable { return static_cast<std::uint8_t>(++i * 37 % 61); });
  return encoded(image, options);
}

// All that imgproc does with a file.
void picture(std::string_view input) {
  ImageReader reader(file_of(input), {.max_pixels = most_pixels});
  while (const std::optional<EncodedImage> frame = reader.next()) {
    Image image = frame->decode({.max_pixels = most_pixels});
    require(frame->size()[0] <= max_picture_side, "its header can be read by itself");
    const ImageFormat format = codec_of(image.format).encode ? image.format : ImageFormat::Png;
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

std::vector<std::string> y4m_seeds() {
  return {
      "YUV4MPEG2 W3 H3 F25:1 It A4:3 C420mpeg2 XCOLORRANGE=FULL\nFRAME\nabcdefghijklmnopqFRAME Ip\nabcdefghijklmnopq",
      "YUV4MPEG2 W1 H2 Cmono10\nFRAME\nabcd", sample(ImageFormat::Y4m, {5, 2, 3, Depth::U16})};
}

std::vector<std::string> other_seeds() {
  using enum ImageFormat;
  std::vector<std::string> seeds{"GIF89a\1\0\1\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s};
  for (const ImageFormat format : {Png, Tiff, WebP, Gif, Bmp, Tga, Hdr, Npy})
    seeds.push_back(sample(format, {9, 3, 4}, {}, full_metadata()));
  return seeds;
}

// Its frames are alike in layout, and can all be written as GIF and PNG.
void animation(std::string_view input) {
  constexpr std::size_t most_frames = 20;
  ImageReader reader(file_of(input), {.max_pixels = most_pixels}, {}, Frames::All);
  const auto discard = [](ByteView) {};
  const std::array writers{gif_writer({}, discard), png_writer({}, discard)};
  std::optional<Shape> shape;
  for (std::size_t i = 0; i < most_frames; ++i) {
    const std::optional<EncodedImage> encoded = reader.next();
    if (!encoded) return;
    const Image frame = encoded->decode({.max_pixels = most_pixels});
    if (!frame.timing) fail("it is a still picture");
    if (!shape) shape = frame.pixels.shape();
    require(frame.timing->index == i && frame.pixels.shape() == shape, "the frames are in order, and alike");
    if (frame.layout().depth != Depth::U8 || !frame.layout().has_colour()) continue;
    for (const auto& writer : writers) writer->add(frame);
  }
}

std::string animated_sample(ImageFormat format, std::size_t channels) {
  constexpr std::size_t frames = 3;
  std::string file;
  const auto writer = codec_of(format).animation.writer({}, [&](ByteView part) { file += text_of(part); });
  for (std::size_t i = 0; i < frames; ++i) {
    Image frame{.pixels = make_pixels({9, 8, channels})};
    std::ranges::fill(frame.pixels.bytes(), 0xff);
    std::ranges::fill(frame.pixels.row(i), 0);
    frame.timing = {i, frames, 2, 40};
    writer->add(frame);
  }
  return file;
}

std::vector<std::string> animation_seeds() {
  std::vector<std::string> seeds;
  for (const ImageFormat format : {ImageFormat::Gif, ImageFormat::Png, ImageFormat::WebP}) {
    for (const std::size_t channels : {3U, 4U}) seeds.push_back(animated_sample(format, channels));
  }
  return seeds;
}

// What gpuc reads of HEIC and AVIF by itself. Their libraries do the rest.
void media_boxes(std::string_view input) {
  const ByteView file = bytes_of(input);
  Image image;
  has_brand(file, "avif");
  exif_after_offset(file);
  declare_nclx(Cicp::bt2020, Cicp::pq, file, image.metadata);
  for (const ByteView box : boxes_at(file, "moov/trak/tkhd"))
    require(box.empty() || &box.back() <= &file.back(), "a box lies inside the file");
  check_boxes(file, "AVIF", image);
}

// What info says of a picture.
void picture_header(std::string_view input) {
  const Image header = describe_picture(file_of(input), most_pixels);
  require(header.layout().width > 0 && header.frames > 0, "it has a size");
  date_taken(header.metadata);
  has_position(header.metadata);
}

void jpeg_markers(std::string_view input) {
  const ByteView file = bytes_of(input);
  const ByteView scan = read_jpeg_header(file, {.max_pixels = most_pixels}).scan_bytes;
  Bytes room(scan.size());
  for (const std::size_t intervals : {1U, 2U}) jpeg::unstuff(scan, intervals, room);
  const Image image = decode_jpeg(file, {.max_pixels = most_pixels});
  const Metadata again = metadata_of(jpeg_segments_of(image.metadata));
  require(again.exif == image.metadata.exif && again.icc == image.metadata.icc, "segments read back");
  picture(input);
}

std::vector<std::string> jpeg_seeds() {
  Metadata metadata = full_metadata();
  metadata.icc = to_bytes(bytes_of("not a profile"));
  return {sample(ImageFormat::Jpeg, {9, 9, 3}, {}, metadata), sample(ImageFormat::Jpeg, {8, 8, 1})};
}

constexpr std::string_view colour_pixels = "P3 2 1 9 0 4 9 9 9 1";
constexpr std::string_view grey_pixels = "P2 2 1 9 4 9";

Image with_metadata(const Metadata& metadata, std::string_view pixels = colour_pixels) {
  Image image = read_image(file_of(pixels));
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

// Little CMS parses the profile. The curves and matrices that gpuc makes of it are its own.
void icc_profile(std::string_view input) {
  if (!open_profile(bytes_of(input))) fail("it is not a profile");
  image::Recipe recipe;
  recipe.output.srgb.set("true");
  for (const std::string_view pixels : {colour_pixels, grey_pixels}) {
    const Image tagged = with_metadata({.icc = to_bytes(bytes_of(input))}, pixels);
    require(image::process_on_cpu(tagged, recipe, ImageFormat::Pam).layout().width == 2, "it is converted");
  }
}

std::vector<std::string> icc_profile_seeds() {
  constexpr Primaries display_p3{{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, d65};
  return {std::string(text_of(make_rgb_profile(display_p3, for_each_channel(ToneCurve::srgb())))),
          std::string(text_of(make_grey_profile({.g = 1.8})))};
}

// The text of both of GDAL's TIFF tags.
void gdal_tags(std::string_view input) {
  constexpr std::uint16_t metadata_tag = 42112;
  constexpr std::uint16_t no_data_tag = 42113;
  Exif tags;
  tags.main[metadata_tag] = tags.main[no_data_tag] = Exif::Field::of_text(input);
  const std::optional<double> marker = gdal_no_data(tags);
  set_gdal_no_data(tags, marker);
  require(gdal_no_data(tags).has_value() == marker.has_value(), "the no-data value reads back");
  gdal_colour_bands(tags);
  set_gdal_scaling(tags, 0, 0.5, -1);
  drop_stale_gdal_items(tags);
  require(!gdal_colour_bands(tags), "no colour labels are left");
}

std::vector<std::string> gdal_tag_seeds() {
  return {" -3.4028234663852886e+38", R"(<GDALMetadata><Item name="STATISTICS_MEAN" sample="0">1.5</Item>
<Item sample="2" role="colorinterp">Red</Item><Item sample="1" role="colorinterp">Green</Item>
<Item sample="0" role="colorinterp">Blue</Item><Item name="note">a &amp; b</Item></GDALMetadata>)"};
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
  image::process_on_cpu(read_image(file_of(colour_pixels)), recipe, ImageFormat::Pam);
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
  const ByteView file = bytes_of(input);
  const JpegHeader header = read_jpeg_header(file, {.max_pixels = most_pixels});
  StagingArena arena(gpu);
  const auto bitstream = header.scan ? jpeg::prepare_bitstream(*header.scan, header.scan_bytes, arena) : std::nullopt;
  if (!bitstream) fail("it is not for the device");
  const auto outcome = jpeg::decode(gpu, {&*bitstream, 1}, {.persists = true})[0];
  if (!std::holds_alternative<Array>(outcome)) fail("the device declines it");
  const Array samples = std::get<Array>(outcome).to_host();
  try {
    require(std::ranges::equal(samples.bytes(), decode_jpeg(bytes_of(input), {}).pixels.bytes()),
            "the pixels are libjpeg's");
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
          {"y4m", picture, y4m_seeds},
          {"pictures", picture, other_seeds},
          {"headers", picture_header, other_seeds},
          {"animation", animation, animation_seeds},
          {"media_boxes", media_boxes, [] { return std::vector{animated_sample(ImageFormat::Avif, 3)}; }},
          {"jpeg_markers", jpeg_markers, jpeg_seeds},
          {"exif", exif, [] { return std::vector{std::string(text_of(full_metadata().exif))}; }},
          {"icc", icc_profile, icc_profile_seeds},
          {"gdal_tags", gdal_tags, gdal_tag_seeds},
          {"png_chunk", png_chunk, png_chunk_seeds},
          {"cube", cube, cube_seeds},
          {"entropy", entropy, entropy_seeds, true}};
}

}  // namespace gpuc::fuzz

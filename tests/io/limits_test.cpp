// Files that claim far more than they hold.

#include "base/limits.hpp"

#include <fmt/core.h>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "io/array_file.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/jpeg_metadata.hpp"
#include "io/gdal/vrt.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/gdal_tags.hpp"
#include "io/metadata/xmp.hpp"
#include "support/check.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;

template <class T>
std::string field(T value, std::endian order = std::endian::little) {
  Bytes bytes;
  append_integer(bytes, value, order);
  return std::string(text_of(bytes));
}

std::string png_chunk(const std::string& type, const std::string& data) {
  return field(narrow<std::uint32_t>(data.size()), std::endian::big) + type + data +
         field(crc32_of(bytes_of(type + data)), std::endian::big);
}

std::string npy(const std::string& shape) {
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + ")}";
  return "\x93NUMPY\1\0"s + field(narrow<std::uint16_t>(header.size())) + header + "data";
}

std::string tiff(std::uint32_t side, std::uint32_t rows) {
  Exif tags;
  for (const auto& [tag, value] : std::map<std::uint16_t, std::uint32_t>{
           {256, side}, {257, side}, {258, 8}, {259, 8}, {262, 1}, {273, 8}, {278, rows}, {279, 9}})
    tags.set_integer(tags.main, tag, value);
  return std::string(text_of(tags.serialise()));
}

// Small pictures in each format, whose headers say that they are `side` pixels each way.
std::map<std::string, std::string> pictures_claiming_size(std::uint16_t side) {
  const auto sample = [](const char* format) { return Picture::random({16, 16, 3}).file(format); };
  const auto twice = [](const std::string& text) { return text + text; };
  const std::string sides = twice(field(side));
  const std::string long_sides = twice(field(std::uint32_t{side}));
  std::string jpeg = sample("jpg");
  const std::size_t frame = jpeg.find("\xff\xc0");
  jpeg.replace(frame + 5, 4, twice(field(side, std::endian::big)));
  return {
      {"png", sample("png").replace(
                  8, 25, png_chunk("IHDR", twice(field(std::uint32_t{side}, std::endian::big)) + "\x8\2\0\0\0"s))},
      {"jpg", jpeg},
      {"progressive.jpg", std::string(jpeg).replace(frame + 1, 1, "\xc2")},
      {"bmp", sample("bmp").replace(18, 8, long_sides)},
      {"rle.bmp", sample("bmp").replace(18, 16, long_sides + "\1\0\x8\0\1\0\0\0"s).replace(54, 2, "\0\1"s)},
      {"tga", sample("tga").replace(12, 4, sides)},
      {"gif", "GIF89a" + sides + "\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0"s + sides + "\0\2\2D\1\0;"s},
      {"hdr", fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {0} +X {0}\ndata", side)},
      {"ppm", fmt::format("P6 {0} {0} 255\ndata", side)},
      {"pbm", fmt::format("P1 {0} {0}\n1 0", side)},
      {"pam", fmt::format("P7\nWIDTH {0}\nHEIGHT {0}\nDEPTH 4\nMAXVAL 65535\nENDHDR\ndata", side)},
      {"npy", npy(fmt::format("{0}, {0}", side))},
      {"rows.tif", tiff(side, 1)},
      {"strip.tif", tiff(side, side)},
  };
}

// A second of processor time, which no load on the machine changes.
constexpr const char* capped = "ulimit -v 1048576 -t 1; gpuc ";

void check_refusal(const Sandbox& box, const std::string& words, const std::string& name) {
  const Outcome outcome = box.shell(capped + words);
  INFO(words, ": ", outcome.err);
  CHECK(outcome.status == 1);
  CHECK(outcome.err.starts_with("gpuc: " + name + ":"));
  CHECK(!box.exists("out.npy"));
}

TEST_CASE("a picture whose header claims a huge size is refused at once, in little memory [memory]") {
  const Sandbox box;
  if (!box.has_or_skip(capped + "--version"s)) return;
  for (const std::uint16_t side : std::array<std::uint16_t, 3>{12'000, 31'000, 65'000}) {
    for (const auto& [name, file] : pictures_claiming_size(side)) {
      CAPTURE(side);
      box.write(name, file);
      check_refusal(box, "imgproc " + name + " out.npy", name);
      check_refusal(box, "imgproc - out.npy < <(cat " + name + ")", "stdin");
    }
  }
}

TEST_CASE("an array, LUT or metadata chunk that claims a huge size is refused in little memory [memory]") {
  const Sandbox box;
  if (!box.has_or_skip(capped + "--version"s)) return;
  for (const std::string& file :
       {npy("100000, 100000"), npy("12000, 12000"), npy("4294967296, 4294967296"), "\x93NUMPY\2\0\xff\xff\xff\xff"s,
        "%%MatrixMarket matrix array real general\n100000 100000\n1\n"s,
        "%%MatrixMarket matrix coordinate real general\n20000 20000 1\n1 1 1\n"s,
        "%%MatrixMarket matrix coordinate real general\n2 2 99999999999999\n1 1 1\n"s}) {
    box.write("a", file);
    check_refusal(box, "matmul a a -o out.npy", "a");
    check_refusal(box, "matmul - a -o out.npy < <(cat a)", "stdin");
    check_refusal(box, "pendulum --init a -o out.npy", "a");
  }
  const std::string picture = Picture::random({4, 4, 3}).file("png");
  box.write("in.png", picture);
  for (const std::string size : {"256", "100000"}) {
    box.write("lut", "LUT_3D_SIZE " + size + "\n0 0 0\n");
    check_refusal(box, "imgproc --lut lut in.png out.npy", "lut");
  }
  CHECK(box.shell("ulimit -v 262144; gpuc matmul /dev/zero a").err.starts_with("gpuc: /dev/zero: reading more"));
  box.write("long.png", picture.substr(0, 33) + "\x7f\xff\xff\xffzTXtdata");
  check_refusal(box, "imgproc long.png out.npy", "long.png");
}

TEST_CASE("a raster whose header claims more than its file could hold is refused before it is read") {
  const TemporaryFolder folder;
  for (const std::string& file : {tiff(60'000, 1), tiff(60'000, 60'000), tiff(4'000'000'000, 1), npy("60000, 60000")}) {
    folder.write("a", file);
    CHECK(error_of([&] { open_array_file(Input::open(folder.path("a"), "a")); }).starts_with("a: "));
  }
}

// Writes the VRTs 1.vrt to DEPTH.vrt, and gives the last. Each band of each names the one before, `sources` times.
std::filesystem::path nested_vrts(const TemporaryFolder& folder, std::size_t depth, std::size_t bands,
                                  std::size_t sources) {
  std::string name = "cells.tif";
  folder.write(name, tiff(1, 1));
  for (std::size_t level = 1; level <= depth; ++level) {
    const std::string source =
        "<SimpleSource><SourceFilename relativeToVRT='1'>" + name + "</SourceFilename></SimpleSource>";
    const std::string band = "<VRTRasterBand>" + join(std::vector(sources, source), "") + "</VRTRasterBand>";
    name = fmt::format("{}.vrt", level);
    folder.write(name, "<VRTDataset>" + join(std::vector(bands, band), "") + "</VRTDataset>");
  }
  return folder.path(name);
}

TEST_CASE("VRTs that are nested too deeply, or that multiply their sources, are refused") {
  const TemporaryFolder folder;
  const auto sources_of = [&](std::size_t depth, std::size_t bands, std::size_t sources) {
    return gdal::local_sources_of(nested_vrts(folder, depth, bands, sources));
  };
  CHECK(sources_of(max_vrt_depth, 1, 1).size() == max_vrt_depth);
  CHECK(error_of([&] { sources_of(max_vrt_depth + 1, 1, 1); }) == Holding{"nested more than 100 deep"});
  CHECK(sources_of(8, 1, 10).size() == 8);
  CHECK(error_of([&] { sources_of(9, 1, 10); }) == Holding{"a band has 1000000000 sources"});
  // A source reads one band, so bands do not multiply.
  CHECK(sources_of(5, 200, 1).size() == 5);
}

// Pages of one pixel, each with a private tag whose value is the same `shared` bytes of the file.
std::string tiff_sharing_a_tag(std::size_t pages, std::uint32_t shared) {
  constexpr std::uint16_t long_type = 4;
  constexpr std::uint16_t undefined_type = 7;
  constexpr std::uint32_t header_size = 8;
  const auto entry = [](std::uint16_t tag, std::uint16_t type, std::uint32_t count, std::uint32_t value) {
    return field(tag) + field(type) + field(count) + field(value);
  };
  std::string directory = field<std::uint16_t>(7);
  for (const auto& [tag, value] :
       std::map<std::uint16_t, std::uint32_t>{{256, 1}, {257, 1}, {258, 8}, {262, 1}, {273, header_size}, {279, 1}})
    directory += entry(tag, long_type, 1, value);
  directory += entry(65000, undefined_type, shared, header_size);

  std::string file = "II*\0"s + field(header_size + shared) + std::string(shared, 'x');
  for (std::size_t page = 1; page <= pages; ++page) {
    file += directory;
    const std::size_t next = page < pages ? file.size() + sizeof(std::uint32_t) : 0;
    file += field(narrow<std::uint32_t>(next));
  }
  return file;
}

TEST_CASE("a TIFF's pages may share a tag, up to a limit") {
  constexpr std::uint32_t shared = 256 * kibibyte;
  CHECK(decoded(tiff_sharing_a_tag(100, shared)).frames == 100);
  const std::string file = tiff_sharing_a_tag(2 * max_tiff_repeated_bytes / shared, shared);
  CHECK(error_of([&] { decoded(file); }) == Holding{"its pages repeat the same tags"});
}

TEST_CASE("a PNG's compressed chunks share one limit") {
  const std::string text(max_expanded_metadata_bytes / 16 - 1, 'x');
  const std::string chunk = png_chunk("zTXt", "key\0\0"s + std::string(text_of(zlib_compress(bytes_of(text)))));
  std::string file = Picture::random({4, 4, 3}).file("png");
  for (int i = 0; i < 300; ++i) file.insert(33, chunk);
  const Image image = decoded(file);
  CHECK(image.metadata.texts.size() == 16);
  CHECK(image.warnings.at(0) == Holding{"ignoring its zTXt chunk"});
}

TEST_CASE("an ICC profile that JPEG cannot hold is refused") {
  constexpr std::size_t most = 16'707'345;
  CHECK(jpeg_segments_of({.icc = Bytes(most, 1)}).size() == 255);
  CHECK(error_of([] { jpeg_segments_of({.icc = Bytes(most + 1, 1)}); }) == Holding{"too large for JPEG"});
}

TEST_CASE("a preset that is nested too deeply is refused") {
  const Sandbox box;
  for (const std::size_t depth : {max_preset_dots, 20 * max_preset_dots}) {
    const std::string key = join(std::vector<std::string>(depth, "a"), ".");
    for (const std::string& text : {key + " = 1", "[" + key + "]", "a = " + std::string(depth, '[')}) {
      box.write("deep.toml", text);
      CHECK(imgproc(box, "--preset deep.toml in.png out.png").err.starts_with("gpuc: deep.toml:"));
    }
  }
}

TEST_CASE("XMP that is too deep or too wide is not parsed") {
  const auto parses = [](std::size_t depth, std::size_t attributes) {
    std::string packet = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'";
    for (std::size_t i = 1; i < attributes; ++i) packet += fmt::format(" a{}=''", i);
    packet += '>';
    for (std::size_t i = 2; i < 2 * depth; ++i) packet += i <= depth ? "<a>" : "</a>";
    return Xmp::parse(packet + "</r:RDF>").has_value();
  };
  CHECK(parses(max_xmp_depth, max_xmp_attributes));
  CHECK(!parses(max_xmp_depth + 1, 1));
  CHECK(!parses(1, max_xmp_attributes + 1));
}

TEST_CASE("GDAL's metadata tag is refused if it is nested too deeply") {
  const auto error_at = [](std::size_t depth) {
    constexpr std::uint16_t gdal_metadata_tag = 42112;
    std::string xml;
    for (std::size_t i = 0; i < 2 * depth; ++i) xml += i < depth ? "<a name='STATISTICS_MEAN'>" : "</a>";
    Exif tags;
    tags.main[gdal_metadata_tag] = Exif::Field::of_text(xml);
    return error_of([&] { drop_stale_gdal_items(tags); });
  };
  CHECK(error_at(max_gdal_metadata_depth) == "(no error)");
  CHECK(error_at(max_gdal_metadata_depth + 1) == Holding{"nested more than 64 deep"});
}

}  // namespace
}  // namespace gpuc::test

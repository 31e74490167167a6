// Files from other writers must give the pixels that other readers give.

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/reader.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

// The largest difference from ImageMagick's samples, in levels. Profiles and orientation are applied by neither.
double distance_from_imagemagick(const Sandbox& box, const fs::path& file, const Image& image) {
  const PixelLayout& layout = image.layout();
  const bool cmyk = image.colour.model == ColourModel::Cmyk;
  const char* samples = cmyk ? "cmyk" : std::array{"gray", "graya", "rgb", "rgba"}.at(layout.channels - 1);
  std::string options = fmt::format("-depth {} -endian LSB", static_cast<int>(layout.depth));
  if (!cmyk) options += " -set colorspace sRGB";
  if (layout.depth == Depth::F32) options += " -define quantum:format=floating-point";
  if (image.format == ImageFormat::Tga)
    options += " -auto-orient";  // It takes the order of the rows for an orientation.
  const std::string theirs = box.shell_ok(fmt::format("convert '{}[0]' {} {}:-", file.string(), options, samples)).out;
  if (theirs == text_of(image.pixels.bytes())) return 0;
  if (theirs.size() != layout.bytes()) return INFINITY;
  const Image other{.pixels = make_pixels(layout)};
  std::ranges::copy(bytes_of(theirs), other.pixels.bytes().begin());
  Picture wanted(other);
  Picture got(image);
  // This ImageMagick may hold floats in 16 bits.
  for (Picture* picture : {&got, &wanted}) {
    for (double& value : picture->values) value = std::min(value, 1.0);
  }
  return distance(got, wanted) * (layout.depth == Depth::F32 ? 65535 : 1);
}

TEST_CASE("every valid picture in the corpus equals ImageMagick's reading") {
  const Sandbox box;
  const auto corpus = corpus_or_skip();
  if (!corpus || !box.has_or_skip("convert -version")) return;
  const std::set<std::string> refused{"monkey12.jpg", "extended_huffman-32x32x12_ycbcr_interleaved.jpg",
                                      "lossless_huffman-32x32x8_grayscale.jpg", "baseline-32x32x8_dnl.jpg"};
  std::size_t compared = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(*corpus)) {
    const std::string name = entry.path().filename();
    const ImageFormat format = value_named(image_formats, extension_of(name)).value_or(ImageFormat::Npy);
    if (format == ImageFormat::Npy || refused.contains(name) || name.starts_with('x')) continue;
    // These are judged by their libraries' own tools, in pictures/modern_corpus.py.
    if (format == ImageFormat::Heif || format == ImageFormat::Avif || format == ImageFormat::Jxl) continue;
    if (name == "float_raster_with_nodata.tif") continue;  // ImageMagick rescales it.
    INFO(name);
    const Image image = read_image(Input::open(entry.path(), name));
    // Only these have samples to rescale, where the rounding is the reader's choice.
    const bool rescaled = format == ImageFormat::Hdr || name.starts_with("rgb16");
    CHECK(distance_from_imagemagick(box, entry.path(), image) <= (rescaled ? 1.001 : 0));
    ++compared;
  }
  CHECK(compared >= 250);
}

TEST_CASE("the kinds of JPEG that cannot be read are refused by name") {
  const auto corpus = corpus_or_skip();
  if (!corpus) return;
  const auto refusal = [&](const char* name) { return error_of([&] { decoded(read_file(*corpus / name)); }); };
  CHECK(refusal("jpeg-ijg/monkey12.jpg") == Holding{"12-bit JPEG is not supported"});
  CHECK(refusal("jpegsuite/extended_huffman-32x32x12_ycbcr_interleaved.jpg") == Holding{"12-bit JPEG"});
  CHECK(refusal("jpegsuite/lossless_huffman-32x32x8_grayscale.jpg") == Holding{"lossless JPEG is not supported"});
  CHECK(refusal("jpegsuite/baseline-32x32x8_dnl.jpg") == Holding{"delayed-height (DNL) JPEG is not supported"});
}

TEST_CASE("CMYK and YCCK come out as RGB with the right tones") {
  const Sandbox box;
  const auto corpus = corpus_or_skip();
  if (!corpus || !box.has_or_skip("python3 -c 'import PIL'")) return;
  for (const char* name :
       {"derived/cmyk.jpg", "derived/ycck.jpg", "jpegsuite/progressive_huffman-32x32x8_cmyk_interleaved.jpg"}) {
    INFO(name);
    box.write("in.jpg", read_file(*corpus / name));
    imgproc_ok(box, "in.jpg ours.png");
    box.shell_ok(R"(python3 -c 'from PIL import Image; Image.open("in.jpg").convert("RGB").save("theirs.ppm")')");
    CHECK(distance(load(box, "ours.png"), load(box, "theirs.ppm")) <= 1.001);
  }
}

TEST_CASE("each way to store a TIFF, TGA, BMP, GIF or WebP is read") {
  const Sandbox box;
  if (!box.has_or_skip("convert -version")) return;
  box.write("rgb.pam", Picture::random({37, 21, 3, Depth::U16}).file("pam"));
  box.write("rgba.pam", Picture::random({37, 21, 4}).file("pam"));
  const std::string floats = "rgb.pam -define quantum:format=floating-point -compress zip ";
  for (const std::string& how : {
           "rgb.pam -define tiff:tile-geometry=16x16 tif:"s,
           "rgba.pam -interlace plane -define tiff:rows-per-strip=4 tif:"s,
           "rgb.pam -depth 8 -compress jpeg tif:"s,
           "rgb.pam -define tiff:endian=msb -compress lzw tif:"s,
           "rgb.pam tiff64:"s,
           "rgb.pam -colors 50 -depth 8 -type palette tif:"s,
           "rgb.pam -colors 9 -depth 4 -type palette tif:"s,
           "rgb.pam -monochrome -compress group4 tif:"s,
           "rgba.pam -colorspace gray -depth 4 tif:"s,
           "rgb.pam -depth 12 -define tiff:tile-geometry=16x16 tif:"s,
           "rgb.pam -depth 10 -interlace plane tif:"s,
           "rgb.pam -depth 32 tif:"s,
           "rgba.pam -define tiff:alpha=associated tif:"s,
           "rgb.pam -colorspace cmyk tif:"s,
           floats + "-depth 16 tif:",
           floats + "-depth 32 tif:",
           floats + "-depth 64 tif:",
           "rgba.pam -compress rle tga:"s,
           "rgb.pam -colors 20 -type palette tga:"s,
           "rgba.pam bmp:"s,
           "rgb.pam bmp2:"s,
           "rgb.pam -colors 200 -compress rle bmp3:"s,
           "rgb.pam -interlace gif gif:"s,
           "rgba.pam webp:"s,
           "rgb.pam -compress none -depth 10 ppm:"s,
           "rgb.pam -compress none pbm:"s,
       }) {
    INFO(how);
    const std::string name = how.ends_with("tga:") ? "in.tga" : "in";
    box.shell_ok(fmt::format("convert {}{}", how, name));
    CHECK(distance_from_imagemagick(box, name, decoded(box.read(name))) <= 1.001);
  }
}

TEST_CASE("a TIFF with a palette keeps its alpha") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c 'import PIL'")) return;
  box.shell_ok(R"(python3 - <<'END'
from PIL import Image
picture = Image.frombytes('PA', (2, 1), bytes([1, 40, 0, 255]))
picture.putpalette([1, 2, 3, 250, 128, 7])
picture.save('in.tif')
END)");
  CHECK(distance(load(box, "in.tif"), Picture::of({2, 1, 4}, {250, 128, 7, 40, 1, 2, 3, 255})) == 0);
}

TEST_CASE("a TGA may start in any corner") {
  const std::vector<std::pair<char, std::vector<double>>> corners{
      {0x00, {3, 4, 1, 2}}, {0x10, {4, 3, 2, 1}}, {0x20, {1, 2, 3, 4}}, {0x30, {2, 1, 4, 3}}};
  for (const auto& [descriptor, reds] : corners) {
    const Picture got(decoded("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\x18"s + descriptor + "\0\0\1\0\0\2\0\0\3\0\0\4"s));
    CHECK(distance(got, Picture::of({2, 2, 3}, {reds[0], 0, 0, reds[1], 0, 0, reds[2], 0, 0, reds[3], 0, 0})) == 0);
  }
}

TEST_CASE("PNM is scaled by its maxval, in any layout of text") {
  for (const std::string& file : {
           "P2 3 1 15 0 1 15"s,
           "P2\r\n# note\r\n3 1\r\n15\r\n0 1\r\n15\r\n"s,
           "P2#a\n3#b\n\t1\n15\n\n  0\n# c\n01 +15\n\n"s,
           "\xef\xbb\xbfP2\n3 1\n15\n0 1 15\n"s,
           "P5 3 1 15\n\0\1\x0f"s,
           "P5\r\n3 1\r\n15\r\n\0\1\x0f"s,
           "P7\nWIDTH 3\nHEIGHT 1\n# note\nDEPTH 1\nMAXVAL 15\nTUPLTYPE GRAYSCALE\nENDHDR\n\0\1\x0f"s,
       }) {
    INFO(file);
    CHECK(distance(Picture(decoded(file)), Picture::of({3, 1, 1}, {0, 17, 255})) == 0);
  }
  CHECK(distance(Picture(decoded("P2 3 1 65535 0 7 1")), Picture::of({3, 1, 1, Depth::U16}, {0, 7, 1})) == 0);
  CHECK(distance(Picture(decoded("P2 2 1 1023 512 1023")), Picture::of({2, 1, 1, Depth::U16}, {32800, 65535})) == 0);
  CHECK(distance(Picture(decoded("P1 3 1\n101")), Picture::of({3, 1, 1}, {0, 255, 0})) == 0);
}

TEST_CASE("NumPy's arrays are pictures if their shape and type allow") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c 'import numpy'")) return;
  box.shell_ok(R"(python3 - <<'END'
import numpy
ramp = numpy.arange(6).reshape(2, 3)
numpy.save('fortran.npy', numpy.asfortranarray(ramp.astype('>u2')))
numpy.save('double.npy', ramp[:, :, None] / 4)
numpy.save('mask.npy', ramp > 3)
numpy.save('long.npy', ramp)
numpy.save('planes.npy', numpy.zeros((3, 8, 8), 'u1'))
END)");
  CHECK(distance(load(box, "fortran.npy"), Picture::of({3, 2, 1, Depth::U16}, {0, 1, 2, 3, 4, 5})) == 0);
  CHECK(distance(load(box, "double.npy"), Picture::of({3, 2, 1, Depth::F32}, {0, 0.25, 0.5, 0.75, 1, 1.25})) == 0);
  CHECK(distance(load(box, "mask.npy"), Picture::of({3, 2, 1}, {0, 0, 0, 0, 255, 255})) == 0);
  CHECK(decoded(box.read("long.npy")).integers->values<std::int64_t>()[5] == 5);
  CHECK(error_of([&] { load(box, "planes.npy"); }) == Holding{"expected height x width"});
}

TEST_CASE("of several pages or frames, the first is used with a warning") {
  const Sandbox box;
  if (!box.has_or_skip("convert -version")) return;
  for (const std::string name : {"in.gif", "in.tif", "in.webp"}) {
    box.shell_ok("convert -size 8x8 xc:red xc:lime xc:blue -depth 8 -define webp:lossless=true " + name);
    CHECK(imgproc_ok(box, "--channels 3 " + name + " out.ppm").err == Holding{name + ": it has 3 "});
    CHECK(distance(load(box, "out.ppm"), Picture::of({8, 8, 3}, {255, 0, 0})) == 0);
  }
  const std::string jpeg = Picture({8, 8, 3}).file("jpg");
  CHECK(imgproc_ok(box, "- out.png", jpeg + jpeg).err == Holding{"only the first is used"});
  CHECK(imgproc_ok(box, "- out.png", jpeg + "a camera's trailer").err.empty());
}

}  // namespace
}  // namespace gpuc::test

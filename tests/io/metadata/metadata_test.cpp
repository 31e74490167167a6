// ExifTool writes the inputs and reads the results.

#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/codecs/codec.hpp"
#include "io/metadata/exif.hpp"
#include "support/colour_space.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using Tags = std::map<std::string, std::string>;

// For each file, its tags by "GROUP:NAME". One call reads them all, since ExifTool is slow to start.
std::map<std::string, Tags> tags_in(const Sandbox& box, const std::string& files) {
  const std::string listing = box.shell_ok("exiftool -a -n -G0 -args -r -progress " + files + " 2>/dev/null").out;
  std::map<std::string, Tags> all;
  Tags* current = nullptr;
  for (const std::string_view line : split(listing, '\n')) {
    if (line.starts_with("======== ")) current = &all[std::string(split(line, ' ')[1])];
    const std::size_t equals = line.find('=');
    if (current && line.starts_with('-')) (*current)[std::string(line.substr(1, equals - 1))] = line.substr(equals + 1);
  }
  return all;
}

// 40x30 as stored, and to be turned clockwise.
void write_photo(const Sandbox& box, const std::string& more = "") {
  Picture picture = Picture::random({40, 30, 3});
  box.write("thumbnail.jpg", Picture({8, 6, 3}).file("jpg"));
  picture.icc = display_p3.profile();
  box.write("photo.jpg", picture.file("jpg"));
  box.shell_ok(
      "exiftool -q -overwrite_original -n -EXIF:Orientation=6 -XMP-tiff:Orientation=6 -EXIF:ExifImageWidth=40 "
      "-EXIF:ExifImageHeight=30 -XMP-exif:ExifImageWidth=40 -XMP-exif:ExifImageHeight=30 -EXIF:Model=Pinhole "
      "-EXIF:FNumber=2.8 -EXIF:Copyright=exif-rights -XMP-dc:Rights=xmp-rights -IPTC:CopyrightNotice=iptc-rights "
      "-XMP-dc:Title=Fjäll -IPTC:Keywords=lake -IPTC:City=Abisko -EXIF:GPSLatitude=68.25 -EXIF:GPSLatitudeRef=N "
      "-EXIF:GPSMapDatum=secret-datum -XMP-exif:GPSLongitude=18.8125 -XMP-exif:GPSAreaInformation=secret-area "
      "'-XMP-iptcExt:LocationShown={City=Kiruna,GPSLatitude=67.8125}' -XMP-drone-dji:AbsoluteAltitude=4321.5 "
      "'-ThumbnailImage<=thumbnail.jpg' " +
      more + " photo.jpg");
}

void check_tags(Tags& got, const Tags& wanted, bool present) {
  for (const auto& tag : wanted) {
    INFO(tag.first);
    CHECK(got[tag.first] == (present ? tag.second : ""));
  }
}

void check_policy(Tags& tags, const std::string& policy, const std::string& bytes) {
  const bool keeps_most = policy == "all" || policy == "no-gps";
  check_tags(tags,
             {{"EXIF:Copyright", "exif-rights"}, {"XMP:Rights", "xmp-rights"}, {"IPTC:CopyrightNotice", "iptc-rights"}},
             policy != "none");
  check_tags(tags,
             {{"EXIF:Model", "Pinhole"},
              {"EXIF:FNumber", "2.8"},
              {"XMP:Title", "Fjäll"},
              {"IPTC:Keywords", "lake"},
              {"IPTC:City", "Abisko"},
              {"XMP:LocationShownCity", "Kiruna"},
              {"ICC_Profile:ColorSpaceData", "RGB"},
              {"EXIF:Orientation", "1"},
              {"XMP:Orientation", "1"},
              {"EXIF:ExifImageWidth", "15"},
              {"EXIF:ExifImageHeight", "20"},
              {"XMP:ExifImageWidth", "15"},
              {"XMP:ExifImageHeight", "20"}},
             keeps_most);
  check_tags(tags, {{"EXIF:GPSLatitude", "68.25"}, {"XMP:GPSLongitude", "18.8125"}}, policy == "all");
  for (const char* position : {"secret-datum", "secret-area", "18,48.75", "67,48.75", "4321.5"}) {
    INFO(position);
    CHECK((bytes.find(position) != std::string::npos) == (policy == "all"));
  }
  CHECK(!tags.contains("EXIF:ThumbnailImage"));
}

TEST_CASE("EXIF, XMP, IPTC and the profile pass between formats as each --metadata choice says") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  write_photo(box);
  const std::array formats{"jpg", "png", "tif", "webp"};
  for (const char* from : formats) {
    imgproc_ok(box, fmt::format("--no-auto-orient --metadata all photo.jpg -o in/{{ext}}-{0}.{0}", from));
    for (const char* to : formats) {
      for (const char* policy : {"all", "no-gps", "copyright", "none"}) {
        imgproc_ok(box,
                   fmt::format("--resize 50% --metadata {0} in/jpg-{1}.{1} -o out/{0}/{{stem}}.{2}", policy, from, to));
      }
    }
  }
  std::map<std::string, Tags> results = tags_in(box, "out");
  CHECK(results.size() == 64);
  for (auto& result : results) {
    INFO(result.first);
    check_policy(result.second, std::string(split(result.first, '/')[1]), box.read(result.first));
    CHECK(shape_of(load(box, result.first)) == "15x20x3/8");
  }
}

TEST_CASE("metadata that ExifTool wrote into PNG and TIFF is read") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  for (const std::string extension : {"png", "tif"}) box.write("in/a." + extension, Picture({4, 2, 3}).file(extension));
  box.shell_ok("exiftool -q -overwrite_original -n -EXIF:Orientation=8 -EXIF:ISO=320 -XMP:Title=T -IPTC:City=C in");
  imgproc_ok(box, "in -o out/{ext}.jpg");
  std::map<std::string, Tags> results = tags_in(box, "out");
  CHECK(results.size() == 2);
  for (auto& [name, tags] : results) {
    check_tags(tags, {{"EXIF:ISO", "320"}, {"XMP:Title", "T"}, {"IPTC:City", "C"}, {"File:ImageWidth", "2"}}, true);
  }
}

TEST_CASE("with --no-auto-orient the orientation stays under every choice, since it affects how the picture is shown") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  write_photo(box);
  imgproc_ok(box, "--no-auto-orient --metadata none photo.jpg out.jpg");
  check_tags(tags_in(box, "out.jpg")["out.jpg"], {{"EXIF:Orientation", "6"}, {"File:ImageWidth", "40"}}, true);
}

TEST_CASE("an orientation that only XMP gives is applied") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  write_photo(box, "-EXIF:Orientation=");
  imgproc_ok(box, "photo.jpg out.jpg");
  check_tags(tags_in(box, "out.jpg")["out.jpg"], {{"XMP:Orientation", "1"}, {"File:ImageWidth", "30"}}, true);
}

TEST_CASE("metadata too large for one JPEG segment survives") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  const std::string essay(150000, 'e');
  box.write("essay", essay);
  Picture picture({8, 8, 3});
  picture.icc = RgbSpace{adobe_rgb.to_xyz, 2, 16000}.profile();
  box.write("in.png", picture.file("png"));
  box.shell_ok("exiftool -q '-XMP:Description<=essay' -XMP:Title=T '-EXIF:UserComment<=essay' in.png");
  imgproc_ok(box, "in.png once.jpg");
  imgproc_ok(box, "once.jpg twice.jpg");
  Tags tags = tags_in(box, "-m twice.jpg")["twice.jpg"];
  CHECK((tags["XMP:Description"] == essay));
  CHECK((tags["EXIF:UserComment"] == essay));
  CHECK(tags["XMP:Title"] == "T");
  CHECK((load(box, "twice.jpg").icc == picture.icc));
}

TEST_CASE("PNG's colour chunks are carried over, and its text follows the choice") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver")) return;
  const Picture picture = Picture::random({8, 8, 3});
  box.write("in.png", picture.file("png"));
  box.shell_ok(
      "exiftool -q -PNG:Gamma=1 -PNG:Copyright=Me -PNG:Comment=Håll -PixelsPerUnitX=4000 -PixelsPerUnitY=2000 in.png");
  imgproc_ok(box, "--rotate 90 in.png all.png");
  imgproc_ok(box, "--metadata copyright in.png copyright.png");
  CHECK(std::abs(load(box, "copyright.png").values[0] - srgb_encode(picture.values[0])) < 1 / 255.0);
  std::map<std::string, Tags> results = tags_in(box, "all.png copyright.png");
  check_tags(results["all.png"], {{"PNG:Gamma", "1"}, {"PNG:Comment", "Håll"}, {"PNG:PixelsPerUnitX", "2000"}}, true);
  check_tags(results["copyright.png"], {{"PNG:Gamma", ""}, {"PNG:Copyright", "Me"}, {"PNG:Comment", ""}}, true);
}

TEST_CASE("the corpus's eight orientations come out as ImageMagick turns them") {
  const Sandbox box;
  const auto corpus = corpus_or_skip();
  if (!corpus || !box.has_or_skip("convert -version")) return;
  for (int code = 1; code <= 8; ++code) {
    CAPTURE(code);
    box.write("in.jpg", read_file(*corpus / fmt::format("exif-orientation/Landscape_{}.jpg", code)));
    const std::string theirs = box.shell_ok("convert in.jpg -auto-orient rgb:-").out;
    CHECK((imgproc_ok(box, "--format raw in.jpg -").out == theirs));
  }
}

TEST_CASE("phone photographs keep their maker notes and extended XMP, and lose their gain maps") {
  const Sandbox box;
  const auto corpus = corpus_or_skip();
  if (!corpus || !box.has_or_skip("exiftool -ver")) return;
  box.write("in/apple.jpg", read_file(*corpus / "jpeg-camera/apple_gainmap_old.jpg"));
  box.write("in/dog.jpg", read_file(*corpus / "jpeg-camera/dog_exif_extended_xmp_icc.jpg"));
  CHECK(imgproc_ok(box, "--crop 64x64 --metadata all in -o all/").err.empty());
  imgproc_ok(box, "--metadata no-gps all -o no-gps/");
  std::map<std::string, Tags> results = tags_in(box, "in all no-gps");
  std::size_t notes = 0;
  for (const std::string name : {"/apple.jpg", "/dog.jpg"}) {
    for (const auto& tag : results["in" + name]) {
      INFO(name, " ", tag.first);
      const bool is_note = tag.first.starts_with("MakerNotes:") || tag.first.ends_with("MakerNote");
      if (is_note) ++notes;
      if (is_note || tag.first.starts_with("EXIF:GPS")) {
        CHECK(results["all" + name][tag.first] == tag.second);
        CHECK(!results["no-gps" + name].contains(tag.first));
      }
      if (tag.first.starts_with("MPF:")) CHECK(!results["all" + name].contains(tag.first));
    }
    CHECK(results["no-gps" + name]["EXIF:ISO"] == results["in" + name].at("EXIF:ISO"));
  }
  CHECK(notes > 5);
}

TEST_CASE("EXIF can be added to a BigTIFF") {
  const Sandbox box;
  if (!box.has_or_skip("exiftool -ver && convert -version")) return;
  box.write("in.png", Picture::random({8, 6, 3}).file("png"));
  Bytes file = to_bytes(bytes_of(box.shell_ok("convert in.png tiff64:-").out));
  Exif exif = Exif::parse(file).value();
  exif.photo[0xa434] = Exif::Field::of_text("A lens with a long name");
  exif.append_to(file);
  box.write("big.tif", text_of(file));
  CHECK(tags_in(box, "big.tif")["big.tif"]["EXIF:LensModel"] == "A lens with a long name");
  CHECK(distance(load(box, "big.tif"), load(box, "in.png")) == 0);
}

TEST_CASE("a field that overlaps the maker note keeps its own value") {
  Exif exif;
  exif.photo[exif_tag::maker_note] = Exif::Field::of_bytes(bytes_of("short note"));
  exif.main[exif_tag::maker_note] = Exif::Field::of_bytes(bytes_of("short note, and what followed it"));
  exif.photo[exif_tag::maker_note].offset = exif.main[exif_tag::maker_note].offset = 200;
  const Exif again = Exif::parse(exif.serialise()).value();
  CHECK(text_of(again.main.at(exif_tag::maker_note).value) == "short note, and what followed it");
  CHECK(again.photo.at(exif_tag::maker_note).offset == 200);
}

TEST_CASE("metadata that cannot be parsed is kept only under all") {
  const Sandbox box;
  Image image = Picture({4, 4, 3}).image();
  image.metadata = {.exif = to_bytes(bytes_of("II*\1 broken")), .xmp = "<x:xmpmeta exif:GPSLatitude='1"};
  std::string file;
  encode_png(image, {}, [&](ByteView part) { file += text_of(part); });
  const Metadata all = decoded(imgproc_ok(box, "--metadata all - -", file).out).metadata;
  CHECK(all.exif == image.metadata.exif);
  CHECK(all.xmp == image.metadata.xmp);
  const Metadata no_gps = decoded(imgproc_ok(box, "--metadata no-gps - -", file).out).metadata;
  CHECK(no_gps.exif.empty());
  CHECK(no_gps.xmp.empty());
}

}  // namespace
}  // namespace gpuc::test

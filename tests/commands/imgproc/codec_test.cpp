// --codec chooses the CPU or the device for JPEG, and the result is the same from both.

#include "base/text.hpp"
#include "jpeg/oracle.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"

namespace gpuc::test {
namespace {

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Runs a batch with each codec, checks that the results are the same, and gives the stderr of --codec gpu.
std::string check_alike(const Sandbox& box, const std::string& arguments) {
  INFO(arguments);
  const Outcome cpu = imgproc(box, arguments + " -j 1 -v --codec cpu -o cpu/");
  const Outcome gpu = imgproc(box, arguments + " -j 1 -v --codec gpu -o gpu/");
  const auto complaints = [](const std::string& text) {
    std::vector<std::string_view> lines = split(text, '\n');
    std::erase_if(lines, [](std::string_view line) {
      return line.find("coded on the") != std::string_view::npos || line.find("as asked") != std::string_view::npos;
    });
    return lines;
  };
  CHECK(gpu.status == cpu.status);
  CHECK((complaints(gpu.err) == complaints(cpu.err)));
  CHECK(occurrences(cpu.err, "on the GPU") == 0);
  REQUIRE((box.files("gpu") == box.files("cpu")));
  for (const std::string& name : box.files("gpu"))
    CHECK_MESSAGE((box.read("gpu/" + name) == box.read("cpu/" + name)), name);
  return gpu.err;
}

TEST_CASE("--codec gpu needs a device") { CHECK(imgproc(Sandbox(), "--codec gpu a.jpg b.jpg").status == 2); }

TEST_SUITE("device") {
  TEST_CASE("the codec changes no byte, whatever comes between decoding and encoding [slow]") {
    const Sandbox box;
    box.write("a.jpg", JpegRecipe{.layout = {203, 157, 3}}.file());
    box.write("b.ppm", Picture::random({33, 21, 3}).file("ppm") + Picture::random({9, 40, 3}).file("ppm"));
    CHECK(occurrences(check_alike(box, "a.jpg b.ppm --format jpg --brightness 0.6 --verify"), "on the GPU") == 4);
    CHECK(occurrences(check_alike(box, "a.jpg --crop 101x90+7+9 --rotate 90 --resize 50% --channels 1"),
                      "on the GPU") == 2);
    CHECK(occurrences(check_alike(box, "a.jpg --format png"), "decoded on the GPU") == 1);
    CHECK(check_alike(box, "a.jpg --max-memory 1M") == Holding{"device memory is short"});
    CHECK((imgproc_ok(box, "b.ppm - --format jpg --brightness 0.6 --codec gpu").out == box.read("cpu/b.jpg")));
  }

  TEST_CASE("a picture on the device can be rendered in tiles, and one too large for it goes to libjpeg") {
    const Sandbox box;
    box.write("a.jpg", JpegRecipe{.layout = {1100, 900, 3}}.file());
    const std::string said = check_alike(box, "a.jpg --rotate 90 --resize 180% --filter box --max-memory 48M");
    CHECK(said == Holding{"decoded on the GPU"});
    CHECK(said == Holding{"too large for the device"});
  }

  TEST_CASE("a cut or corrupt stream gets libjpeg's error") {
    const Sandbox box;
    const std::string file = JpegRecipe{.restart_interval = 3}.file();
    box.write("in/cut.jpg", file.substr(0, file.size() / 2));
    box.write("in/endless.jpg", file.substr(0, file.size() - 2));
    box.write("in/ended.jpg", file.substr(0, file.size() - 40) + "\xff\xd9");
    box.write("in/gap.jpg", file.substr(0, 900) + file.substr(1000));
    box.write("in/marker.jpg", std::string(file).replace(file.rfind("\xff\xd1"), 2, "\xff\xd4"));
    box.write("in/padded.jpg", std::string(file).insert(file.size() - 2, 30, '\0'));
    box.write("in/two.jpg", file + file);
    const std::string said = check_alike(box, "in");
    CHECK(occurrences(said, "damaged JPEG") == 4);
    CHECK(said == Holding{"two.jpg: it has more frames"});
    CHECK((box.files("gpu") == std::vector<std::string>{"endless.jpg", "padded.jpg", "two.jpg"}));
  }

  TEST_CASE("the corpus comes out the same from either codec [slow]") {
    const auto corpus = corpus_or_skip();
    if (!corpus) return;
    const Sandbox box;
    std::string list;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*corpus)) {
      if (entry.path().extension() == ".jpg" && entry.file_size() < 1'000'000) list += entry.path().string() + '\n';
    }
    box.write("list", list);
    const std::string said = check_alike(box, "--files-from list");
    CHECK(occurrences(said, "decoded on the GPU") > 20);
    CHECK(said == Holding{"progr.jpg: JPEG decoded on the GPU"});
    CHECK(said == Holding{"cmyk.jpg: JPEG decoded on the CPU by libjpeg-turbo: it is not baseline"});
  }

  TEST_CASE("by default only a hardware device codes JPEG") {
    const Sandbox box;
    box.write("a.jpg", JpegRecipe().file());
    const bool is_software = shared_gpu().info().type == DeviceType::Software;
    CHECK(occurrences(imgproc_ok(box, "-v a.jpg -o out/").err, "on the GPU") == (is_software ? 0 : 2));
  }

  TEST_CASE("a device lost while coding is exit 3, with no broken file") {
    const Sandbox box;
    for (const auto* name : {"in/a.jpg", "in/b.jpg", "in/c.jpg"}) box.write(name, JpegRecipe().file());
    const Fault fault(Fault::Kind::LostDevice, 2);
    CHECK(imgproc(box, "--codec gpu in -o out/").status == 3);
    CHECK(box.files().size() == 3);
  }
}

}  // namespace
}  // namespace gpuc::test

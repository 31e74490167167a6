// What batching must not change, and what it must save.

#include <random>

#include <fmt/core.h>

#include "base/text.hpp"
#include "jpeg/oracle.hpp"
#include "runtime/json.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

constexpr std::string_view on_device = "--codec gpu ";

std::size_t dispatches_for(const Sandbox& box, const std::string& arguments) {
  imgproc_ok(box, fmt::format("{}--no-server --profile=trace.json {}", on_device, arguments));
  const Json trace = Json::parse(box.read("trace.json"));
  return narrow<std::size_t>(std::ranges::count_if(trace["traceEvents"], [](const Json& event) {
    return event.value("cat", "") == "device" && event.value("name", "").find('/') != std::string::npos;
  }));
}

TEST_CASE("many threads keep each stream's frames in order, and an archive's members too") {
  const Sandbox box;
  std::vector<std::string> streams;
  for (unsigned i = 0; i < 40; ++i) {
    std::string& frames = streams.emplace_back();
    for (unsigned frame = 0; frame <= i % 7; ++frame)
      frames += Picture::random({1 + (i * 37 + frame * 11) % 90, 9, 3}, i + frame).file("png");
    box.write(fmt::format("in/{:02}.png", i), frames);
  }
  imgproc_ok(box, "-j 8 in -o files/");
  imgproc_ok(box, "-j 8 in -o many.tar");
  imgproc_ok(box, "-j 1 in -o one.tar");
  imgproc_ok(box, "-j 8 many.tar -o members/");
  CHECK((box.read("many.tar") == box.read("one.tar")));
  for (unsigned i = 0; i < 40; ++i) {
    CHECK((box.read(fmt::format("files/{:02}.png", i)) == streams[i]));
    CHECK((box.read(fmt::format("members/{:02}.png", i)) == streams[i]));
  }
}

TEST_CASE("a stack has its rows in the order of the inputs, however many threads write them") {
  const Sandbox box;
  std::string rows;
  for (unsigned i = 0; i < 600; ++i) {
    const Picture picture = Picture::random({7, 5, 3}, i);
    box.write(fmt::format("in/{:03}.ppm", i), i % 50 == 3 ? "P6 7 5" : picture.file("ppm"));
    if (i % 50 != 3) rows += picture.raw();
  }
  CHECK(imgproc(box, "-j 8 in -o all.npy").err == Holding{"12 of 600 failed"});
  CHECK(box.read("all.npy") == Holding{"(588, 5, 7, 3)"});
  CHECK(box.read("all.npy").ends_with(rows));
}

TEST_CASE("memory does not grow with the size of an archive [memory]") {
  const Sandbox box;
  box.write("one.ppm", Picture::random({300, 300, 3}).file("ppm"));
  if (!box.has_or_skip("python3 -c pass")) return;
  const Outcome peaks = box.shell_ok(R"(python3 - <<'END'
import resource, subprocess, tarfile
for count in 200, 1000:
    gpuc = subprocess.Popen('gpuc imgproc -j 2 --archive - -o /dev/null'.split(), stdin=subprocess.PIPE)
    with tarfile.open(fileobj=gpuc.stdin, mode='w|') as archive:
        for i in range(count):
            archive.add('one.ppm', f'{i}.ppm')
    gpuc.stdin.close()
    assert gpuc.wait() == 0
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
END)");
  const std::vector<std::string_view> kibibytes = split(peaks.out, '\n');
  CHECK(*parse_count(kibibytes[1]) < *parse_count(kibibytes[0]) + 64 * kibibyte);  // Holding them would take 200 MB.
}

TEST_SUITE("device") {
  TEST_CASE("256 pictures take no more dispatches than 16 [slow]") {
    const Sandbox box;
    for (std::size_t i = 0; i < 256; ++i) {
      const std::string file = JpegRecipe{.layout = {20 + i % 31, 20 + i % 17, 3}}.file();
      box.write(fmt::format("many/{}.jpg", i), file);
      if (i < 16) box.write(fmt::format("few/{}.jpg", i), file);
    }
    const std::size_t few = dispatches_for(box, "--resize 16x16^ few -o out/");
    CHECK(few >= 10);
    CHECK(dispatches_for(box, "--resize 16x16^ many -o out/") <= few);
  }

  TEST_CASE("outputs of one picture share the passes that they have in common [slow]") {
    const Sandbox box;
    box.write("a.png", Picture::random({40, 30, 3}).file("png"));
    const std::size_t one = dispatches_for(box, "--resize 16 a.png -o out/{width}.png");
    CHECK(one == 3);
    CHECK(dispatches_for(box, "--resize 16,20,24 --format png,ppm a.png -o out/{width}.{ext}") == one);
  }

  TEST_CASE("a first run compiles only the shaders that it generates [slow]") {
    Sandbox box;
    box.environment["GPUC_CACHE_DIR"] = box.path("cache");
    box.write("in/a.jpg", JpegRecipe().file());
    box.write("in/b.jpg", JpegRecipe{.scans = Scans::UsualProgression}.file());
    const auto compilations = [&](const std::string& line) {
      box.ok(words_of(line + " --no-server --profile=trace.json"));
      const Json trace = Json::parse(box.read("trace.json"));
      return std::ranges::count_if(trace["traceEvents"],
                                   [](const Json& event) { return event.value("name", "") == "compile GLSL"; });
    };
    CHECK(compilations("imgproc --codec gpu --brightness 0.6 --format jpg,png in -o out/") == 1);
    CHECK(compilations("matmul --n 70 -o c.npy") == 0);
    CHECK(compilations("pendulum --time 0.01 -o p.npy") == 0);
  }

  TEST_CASE("a picture's bytes do not depend on its batch, and a damaged one fails alone [slow]") {
    const Sandbox box;
    std::mt19937 random(16);
    for (unsigned i = 0; i < 12; ++i) box.write(fmt::format("in/{:02}.jpg", i), JpegRecipe::random(random, 70).file());
    for (const unsigned channels : {1U, 3U, 4U})
      box.write(fmt::format("in/p{}.png", channels),
                Picture::random({50, std::size_t{20} * channels, channels}).file("png"));
    const std::string whole = JpegRecipe().file();
    box.write("in/05gap.jpg", whole.substr(0, 900) + whole.substr(2000));
    CHECK(imgproc(box, "--codec cpu in/05gap.jpg out.png").err == Holding{"damaged JPEG"});
    const std::string flags =
        fmt::format("{}--resize 33,48 --brightness 0.6 --sharpen 1 --format jpg,png in ", on_device);

    const Outcome together = imgproc(box, flags + "-j 6 -o together/{stem}-{width}.{ext}");
    CHECK(together.status == 1);
    CHECK(together.err == Holding{"05gap.jpg: damaged JPEG"});
    CHECK(together.err == Holding{"1 of 16 failed"});
    // With so little memory, each is a batch by itself, in tiles, and libjpeg codes it.
    imgproc(box, flags + "--max-memory 100K -o alone/{stem}-{width}.{ext}");
    CHECK(box.files("together").size() == 60);
    REQUIRE((box.files("together") == box.files("alone")));
    for (const std::string& name : box.files("alone"))
      CHECK_MESSAGE((box.read("together/" + name) == box.read("alone/" + name)), name);
  }
}

}  // namespace
}  // namespace gpuc::test

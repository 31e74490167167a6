#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "runtime/json.hpp"
#include "support/faults.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;
using Names = std::vector<std::string>;

// Each is a PNG, whatever its name says.
void add_pictures(const Sandbox& box, const Names& names) {
  unsigned seed = 0;
  for (const std::string& name : names) box.write(name, Picture::random({12, 8, 3}, ++seed).file("png"));
}

Names numbered(const std::string& folder, int count) {
  Names names;
  for (int i = 0; i < count; ++i) names.push_back(fmt::format("{}{:03}.png", folder, i));
  return names;
}

// What a run writes under out/, which it finds empty.
Names outputs_of(const Sandbox& box, std::string_view arguments, std::string_view input = {}) {
  std::filesystem::remove_all(box.path("out"));
  imgproc_ok(box, arguments, input);
  return box.files("out");
}

TEST_ON_BOTH_PATHS("a batch gives each file what it would get alone") {
  const Sandbox box;
  for (unsigned i = 0; i < 24; ++i) {
    box.write(fmt::format("in/{}.png", i), Picture::random({20 + 7 * i, 90 - 3 * i, 3}, i).file("png"));
  }
  CHECK(imgproc_ok(box, "--brightness 0.6 --flip h -j 6 in -o many/").err.empty());
  imgproc_ok(box, "--brightness 0.6 --flip h -j 1 --verify in -o one/");
  REQUIRE(box.files("many") == box.files("in"));
  for (const std::string& name : box.files("in")) CHECK((box.read("many/" + name) == box.read("one/" + name)));
  CHECK((imgproc_ok(box, "--brightness 0.6 --flip h in/7.png -").out == box.read("many/7.png")));
}

TEST_CASE("a folder means its pictures, and -r mirrors the tree") {
  const Sandbox box;
  add_pictures(box, {"in/a.png", "in/IMG.JPG", "in/.hidden.png", "in/notes.txt", "in/sub/b.png", "in/sub/deep/c.tiff"});
  std::filesystem::create_directory_symlink("..", box.path("in/sub/loop"));
  CHECK(outputs_of(box, "in -o out/") == Names{"IMG.JPG", "a.png"});
  CHECK(decoded(box.read("out/IMG.JPG")).format == ImageFormat::Jpeg);
  CHECK(outputs_of(box, "-r in/ out/") == Names{"IMG.JPG", "a.png", "sub/b.png", "sub/deep/c.tiff"});
  CHECK(outputs_of(box, "--format webp in/sub/b.png in/notes.txt -o out/") == Names{"b.webp", "notes.webp"});
  CHECK(outputs_of(box, "in/notes.txt -o out/") == Names{"notes.txt"});

  box.write("none/sub/a.png", "");
  CHECK(imgproc(box, "none -o out/").err == "gpuc: none: no pictures there; -r also looks in its folders\n");
}

TEST_CASE("-r does not descend into the output folder") {
  const Sandbox box;
  add_pictures(box, {"a.png", "sub/b.png"});
  for (const char* output : {"out/", "out/", "./out/{dir}/{stem}.png"}) {
    imgproc_ok(box, "-r . -o "s + output);
    CHECK(box.files("out") == Names{"a.png", "sub/b.png"});
  }
}

TEST_CASE("templates fill in their fields, and make folders") {
  const Sandbox box;
  add_pictures(box, {"in/a.v2.png", "in/sub/b.jpg"});
  CHECK(outputs_of(box, "-r in -o out/{dir}/{stem}_small.{ext}") == Names{"a.v2_small.png", "sub/b_small.jpg"});
  CHECK(outputs_of(box, "-r in -o out/{ext}/{index}.webp") == Names{"jpg/2.webp", "png/1.webp"});
  CHECK(outputs_of(box, "-r in --format tif -o out/{{{stem}}}.{ext}") == Names{"{a.v2}.tif", "{b}.tif"});
  CHECK(outputs_of(box, "-r in -o out/{index}/") == Names{"1/a.v2.png", "2/b.jpg"});
  CHECK(outputs_of(box, "-r in -o out/{stem}") == Names{"a.v2", "b"});
  CHECK(outputs_of(box, "in/sub/b.jpg -o out/{dir}/{stem}.png") == Names{"in/sub/b.png"});

  // An empty {dir} must not make the name absolute, nor ".." lead out of the folder.
  imgproc_ok(box, "in -o {dir}/{stem}.bmp");
  CHECK(box.exists("a.v2.bmp"));
  const std::string own = box.root().filename();
  CHECK(outputs_of(box, "../" + own + "/in/a.v2.png -o out/{dir}/{stem}.png") == Names{own + "/in/a.v2.png"});

  const Outcome unknown = imgproc(box, "in -o out/{name}.png");
  CHECK(unknown.status == 2);
  CHECK(unknown.err == Holding{"unknown field {name}"});
}

TEST_CASE("file names are never taken for options, format strings or templates") {
  const Sandbox box;
  const Names names{"-dash.png", "100%d.png", "a b.png", "café.png", "caf\xe9.png", "new\nline.png", "{stem}.png"};
  for (const std::string& name : names) add_pictures(box, {"in/" + name});
  CHECK(outputs_of(box, "in -o out/") == names);
  CHECK(outputs_of(box, "--json in -o out/{stem}.{ext}") == names);
  box.ok({"imgproc", "--", "in/{stem}.png", "-{x} %s.png"});
  CHECK(box.exists("-{x} %s.png"));
}

TEST_CASE("colliding names are refused before any work") {
  const Sandbox box;
  add_pictures(box, {"a/first.png", "a/x.jpg", "b/x.jpg", "c/y.png", "c/y.jpg", "d/1.png", "d/2.png", "d/0.png"});
  std::filesystem::create_directory_symlink("a", box.path("link"));
  const Names before = box.files();
  for (const char* arguments :
       {"a/first.png a/x.jpg b/x.jpg -o out/", "c -o out/{stem}.webp", "--shard 1/2 a b -o out/",
        "a/x.jpg link/x.jpg -o {dir}/{stem}.tif", "d -o d/{index}.png"}) {
    INFO(arguments);
    const Outcome outcome = imgproc(box, arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{"would"});
    CHECK(box.files() == before);
  }
  CHECK(imgproc(box, "a/x.jpg b/x.jpg -o out/").err ==
        Holding{"a/x.jpg and b/x.jpg would both be written to out/x.jpg"});
}

TEST_CASE("--files-from takes a list as any program wrote it") {
  const Sandbox box;
  add_pictures(box, {"a.png", "b c.png", "d\ne.png"});
  for (const std::string& list : {"a.png\nb c.png"s, "a.png  \n\tb c.png \n"s, "\na.png\r\n\r\nb c.png\r\n"s,
                                  "\xef\xbb\xbf./a.png\rb c.png\r"s}) {
    CHECK(outputs_of(box, "--files-from - -o out/", list) == Names{"a.png", "b c.png"});
  }
  add_pictures(box, {" a.png"});
  CHECK(outputs_of(box, "--files-from - -o out/", " a.png\n") == Names{" a.png"});
  box.write("list", "d\ne.png\0b c.png\0"s);
  CHECK(outputs_of(box, "a.png --files-from list -0 -o out/") == Names{"a.png", "b c.png", "d\ne.png"});
  CHECK(imgproc(box, "--files-from list -o out/").err == Holding{"add -0"});
  CHECK(outputs_of(box, "--files-from - -o out/").empty());
}

TEST_CASE("shards take the sorted inputs round-robin, whichever outputs exist already") {
  const Sandbox box;
  add_pictures(box, numbered("in/", 7));
  CHECK(outputs_of(box, "--shard 1/3 in -o out/") == Names{"000.png", "003.png", "006.png"});
  CHECK(outputs_of(box, "--shard 3/3 in -o out/{index}.png") == Names{"3.png", "6.png"});
  CHECK(outputs_of(box, "--shard 9/9 in -o out/").empty());
  for (const char* shard : {"2/3", "1/3", "3/3"}) imgproc_ok(box, "--skip-existing in -o out/ --shard "s + shard);
  CHECK(box.files("out") == numbered("", 7));
}

TEST_CASE("a bad file is reported and the rest are done, with a JSON line for each") {
  const Sandbox box;
  add_pictures(box, {"in/a.png", "in/done.png", "in/z.png"});
  box.write("in/cut.png", box.read("in/a.png").substr(0, 100));
  box.write("in/empty.jpg", "");
  box.write("out/done.png", "kept");
  const Outcome outcome = imgproc(box, "--json --skip-existing --resize 6 in missing.png -o out/");
  CHECK(outcome.status == 1);
  CHECK(box.files("out") == Names{"a.png", "done.png", "z.png"});
  CHECK(box.read("out/done.png") == "kept");
  for (const char* message : {"gpuc: in/cut.png: the file is cut short", "gpuc: in/empty.jpg: the file is empty\n",
                              "gpuc: missing.png: cannot open", "3 of 5 failed"}) {
    CHECK(outcome.err == Holding{message});
  }

  std::map<std::string, Json> lines;
  for (const std::string_view text : split(trim(outcome.out), '\n')) {
    const Json line = Json::parse(text);
    lines[line.at("input")] = line;
  }
  CHECK(lines.size() == 6);
  CHECK(lines["in/a.png"].dump() == R"({"input":"in/a.png","output":"out/a.png","status":"ok","format":"png",)"
                                    R"("width":6,"height":4,"channels":3,"depth":8,"frames":1,"device":"cpu"})");
  CHECK(lines["in/done.png"].value("status", "") == "skipped");
  CHECK(lines["in/empty.jpg"].value("status", "") == "error");
  CHECK(lines["in/empty.jpg"].value("error", "") == "in/empty.jpg: the file is empty");
}

TEST_CASE("a batch's memory does not grow with its files [memory]") {
  const Sandbox box;
  box.write("one.ppm", Picture::random({300, 300, 3}).file("ppm"));
  if (!box.has_or_skip("python3 -c pass")) return;
  const Outcome peaks = box.shell_ok(R"(python3 - <<'END'
import os, resource, subprocess
for count in 40, 400:
    subprocess.run('gpuc imgproc -j 2 --resize 8 --files-from - -o out/{index}.png'.split(), input=b'one.ppm\n' * count, check=True)
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
END)");
  const std::vector<std::string_view> kibibytes = split(peaks.out, '\n');
  CHECK(*parse_count(kibibytes[1]) < *parse_count(kibibytes[0]) + 16 * kibibyte);  // Holding them would take 100 MB.
}

TEST_CASE("Ctrl-C leaves only whole files, and --skip-existing resumes") {
  const Sandbox box;
  const Picture picture = Picture::random({200, 200, 3});
  box.write("one.png", picture.file("png"));
  // The batch cannot end by itself: one of its inputs is a pipe that stops half way through a picture.
  const Outcome outcome = box.shell(R"(
    mkfifo stall.png
    exec 3<>stall.png
    head -c 5000 one.png >&3
    { echo stall.png; for i in {1..60}; do echo one.png; done; } >list
    env --default-signal gpuc imgproc -j 3 --files-from list -o 'out/{index}.png' &
    until [[ -e out/5.png ]]; do sleep 0.01; done
    kill -INT $!
    wait $!)");
  CHECK(outcome.status == 130);
  CHECK(outcome.err.empty());
  CHECK(!box.exists("out/1.png"));
  for (const std::string& name : box.files("out")) CHECK((box.read("out/" + name) == box.read("one.png")));

  std::filesystem::remove(box.path("stall.png"));
  box.write("stall.png", box.read("one.png"));
  imgproc_ok(box, "--skip-existing --files-from list -o out/{index}.png");
  CHECK(box.files("out").size() == 61);
}

TEST_SUITE("device") {
  TEST_CASE("a device lost in mid-batch is exit 3, and never a black picture") {
    const Sandbox box;
    add_pictures(box, numbered("in/", 300));
    const Fault fault(Fault::Kind::LostDevice, 20);
    const Outcome outcome = imgproc(box, "-j 3 --max-memory 4K in -o out/");  // So that the batches are small.
    CHECK(outcome.status == 3);
    CHECK(outcome.err == Holding{"lost"});
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    const Names done = box.files("out");
    CHECK(!done.empty());
    CHECK(done.size() < 300);
    for (const std::string& name : done) CHECK((box.read("out/" + name) == box.read("in/" + name)));
  }
}

}  // namespace
}  // namespace gpuc::test

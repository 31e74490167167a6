// The scripts in samples/.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "support/picture.hpp"

namespace gpuc::test {
namespace {

std::string script(const char* name) { return fmt::format("'{}' ", (source_folder() / "samples" / name).string()); }

// A tree with one output made already, which a recipe must leave alone.
void prepare_tree(const Sandbox& box) {
  for (unsigned i = 0; i < 9; ++i) {
    box.write(fmt::format("my photos/day {}/{}.png", i % 2, i), Picture::random({20, 10, 3}, i).file("png"));
  }
  box.write("out/day 0/0.webp", "kept");
}

void check_tree(const Sandbox& box) {
  CHECK(box.files("out").size() == 9);
  CHECK(box.read("out/day 0/0.webp") == "kept");
  for (unsigned i = 1; i < 9; ++i) CHECK(shape_of(load(box, fmt::format("out/day {}/{}.webp", i % 2, i))) == "8x4x3/8");
}

constexpr std::string_view job = "-r --resize '8x8>' 'my photos' -o 'out/{dir}/{stem}.webp'";

TEST_CASE("the GNU parallel recipe does a tree in shards, and fails if a file does") {
  Sandbox box;
  if (!box.has_or_skip("parallel --version")) return;
  box.environment["PARALLEL_HOME"] = box.root();
  prepare_tree(box);
  box.shell_ok(script("parallel.sh") + "4 " + std::string(job));
  check_tree(box);

  box.write("my photos/bad.png", "");
  const Outcome outcome = box.shell(script("parallel.sh") + "2 " + std::string(job));
  CHECK(outcome.status != 0);
  CHECK(outcome.err == Holding{"bad.png: the file is empty"});
}

TEST_CASE("the Slurm recipe does a tree, one shard to an array task") {
  const Sandbox box;
  prepare_tree(box);
  box.shell_ok(
      fmt::format("for task in 2 1 3; do SHARDS=3 SLURM_ARRAY_TASK_ID=$task {}{}; done", script("slurm.sh"), job));
  check_tree(box);
}

// One frame of flat colour, as Y, Cb and Cr in the middle of each plane of 4:2:0 video.
std::array<double, 3> planes_of(const Sandbox& box, const std::string& name) {
  const std::string frames = box.shell_ok("ffmpeg -v error -i " + name + " -f rawvideo -").out;
  REQUIRE(frames.size() == 5 * 64 * 48 * 3 / 2);
  return {double{1} * bytes_of(frames)[1000], double{1} * bytes_of(frames)[3500], double{1} * bytes_of(frames)[4200]};
}

TEST_CASE("colours survive the ffmpeg recipe, whatever the matrix and range") {
  const Sandbox box;
  if (!box.has_or_skip("ffmpeg -hide_banner -encoders | grep libx264")) return;
  // (200, 60, 50) as each kind of video holds it.
  struct Clip {
    const char* tags;
    std::array<int, 3> planes;
  };
  for (const Clip& clip : {Clip{"-colorspace bt709 -color_range tv", {92, 110, 190}},
                           Clip{"-colorspace smpte170m -color_range tv", {102, 103, 190}},
                           Clip{"-colorspace bt709 -color_range pc", {89, 107, 198}}}) {
    INFO(clip.tags);
    std::string frame(std::size_t{64} * 48, static_cast<char>(clip.planes[0]));
    for (const int chroma : {clip.planes[1], clip.planes[2]})
      frame.append(std::size_t{32} * 24, static_cast<char>(chroma));
    box.write("in.yuv", frame + frame + frame + frame + frame);
    box.shell_ok(
        fmt::format("rm -f out.mp4; ffmpeg -v error -y -f rawvideo -s 64x48 {0} -i in.yuv -f lavfi -i "
                    "sine=duration=0.2 {0} -c:v libx264 -qp 0 in.mp4; {1}in.mp4 out.mp4 --brightness 0.6",
                    clip.tags, script("ffmpeg.sh")));

    // The graded colour is (206.4, 73.5, 63.1), which BT.709 in limited range holds as these.
    const std::array<double, 3> got = planes_of(box, "out.mp4");
    CHECK(std::abs(got[0] - 102.7) <= 1.5);
    CHECK(std::abs(got[1] - 110.1) <= 1.5);
    CHECK(std::abs(got[2] - 186.8) <= 1.5);
  }
  CHECK(box.shell_ok("ffprobe -v error -show_entries stream=codec_type,color_range,color_space -of csv=p=0 out.mp4")
            .out == "video,tv,bt709\naudio\n");
}

TEST_CASE("10-bit video keeps its depth and its tags through the ffmpeg recipe") {
  const Sandbox box;
  if (!box.has_or_skip("ffmpeg -hide_banner -encoders | grep libx264")) return;
  // A grey that lies half way between two 8-bit levels.
  std::vector<std::uint16_t> frame(64 * 48 * 3 / 2, 512);
  std::fill_n(frame.begin(), 64 * 48, 402);
  box.write("in.yuv", text_of(bytes_of(std::span(frame))));
  box.shell_ok(
      "ffmpeg -v error -f rawvideo -s 64x48 -pix_fmt yuv420p10le -i in.yuv -colorspace bt2020nc "
      "-color_primaries bt2020 -color_trc arib-std-b67 -c:v libx264 -qp 0 in.mp4; " +
      script("ffmpeg.sh") + "in.mp4 out.mp4 --flip h");
  CHECK(box.shell_ok("ffprobe -v error -show_entries stream=pix_fmt,color_space,color_transfer -of csv=p=0 out.mp4")
            .out == "yuv420p10le,bt2020nc,arib-std-b67\n");
  const std::string got = box.shell_ok("ffmpeg -v error -i out.mp4 -f rawvideo -").out;
  CHECK(std::abs(view_as<std::uint16_t>(bytes_of(got))[1000] - 402) <= 1);
}

}  // namespace
}  // namespace gpuc::test

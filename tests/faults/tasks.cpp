#include "faults/tasks.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "image/lettering.hpp"
#include "io/codecs/animation.hpp"
#include "io/gdal/api.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

std::string random_animation() {
  constexpr std::size_t frames = 3;
  std::string file;
  const auto writer = png_writer({}, [&](ByteView part) { file += text_of(part); });
  std::mt19937 random(1);
  for (std::size_t i = 0; i < frames; ++i) {
    Image frame{.pixels = make_pixels({160, 160, 3})};
    std::ranges::generate(frame.pixels.bytes(), [&] { return static_cast<std::uint8_t>(random()); });
    frame.timing = {i, frames, FrameTiming::for_ever, 40};
    writer->add(frame);
  }
  return file;
}

bool lacks_library(const Task& task) try {
  if (task.words.find("--sheet") != std::string::npos) image::require_lettering();
  return task.format == "cog" && !gdal::is_installed();
} catch (const Error&) {
  return true;
}

}  // namespace

std::string Task::arguments(const std::string& out) const {
  return std::string(words).replace(words.find("OUT"), 3, out) + (format_option.empty() ? "" : " " + format_option);
}

std::string Task::prologue() const {
  if (!needs_server()) return {};
  return "gpuc serve --detach --idle 100; trap 'gpuc -q serve --stop' EXIT; gpuc buffer put x x.npy\n";
}

std::vector<Task> all_tasks() {
  return {
      {"imgproc --contrast 0.7 in.png OUT", "png", true},
      {"imgproc --codec gpu --contrast 0.7 in.jpg OUT --quality 100", "jpg"},
      {"imgproc --codec gpu --optimize --pad 250x250 --overlay in.jpg in.png OUT --quality 100", "jpeg"},
      {"imgproc --lossless --effort 0 in.png OUT", "avif", true},
      {"imgproc --lossless --effort 0 in.png OUT", "jxl", true},
      {"imgproc --contrast 0.7 moving.png OUT", "gif", true},
      {"imgproc --codec gpu --auto-levels --rotate 1 in.png OUT", "y4m"},
      {"imgproc --sheet 2 --preset warm,cool in.png OUT", "bmp", true},
      {"imgproc --lossless --effort 0 moving.png OUT", "webp", true},
      {"imgproc --contrast 0.7 in.png -o OUT", "tar", true, "--archive"},
      {"imgproc --stack in.png -o OUT", "npy", true},
      {"imgproc --contrast 0.7 --cube-size 17 --export-cube OUT", "cube", true, ""},
      {"compare -q in.png in.jpg -o OUT", "pam", true},
      {"matmul x.npy x.npy -o OUT", "csv", true},
      {"pendulum --count 4000 --time 0.01 -o OUT", "npy", true},
      {"view shader.glsl --size 200x200 --frames 2 -o OUT", "ppm"},
      {"run double.comp --in x=x.npy --out y=OUT", "npy"},
      {"run copy.comp --in from=in.png --out to=OUT", "png"},
      {"run double.comp --inout x=x.npy,OUT --temp y --swap x,y --then double.comp --repeat 2", "safetensors"},
      {"calc x x=x.npy --colormap magma -o OUT", "pam"},
      {"calc x+1 x=x.npy -o OUT", "tif"},
      {"calc x@x.T x=x.npy -o OUT", "npz"},
      {"calc x*2 x=x.npy --top 50 -o OUT", "tsv"},
      {"calc x*2 x=x.npy -o OUT", "cog"},
      {"buffer get x OUT", "npy"},
  };
}

const std::vector<Task>& tasks() {
  static const std::vector<Task> possible = [] {
    std::vector<Task> all = all_tasks();
    std::erase_if(all, lacks_library);
    return all;
  }();
  return possible;
}

FaultSandbox::FaultSandbox() {
  environment["GPUC_SOCKET"] = path("socket");
  environment["GALLIVM_PERF"] = "nopt";  // Lavapipe would spend most of these tests optimising.
  write("in.png", Picture::random({240, 240, 3}).file("png"));
  write("in.jpg", Picture::random({240, 240, 3}).file("jpg"));
  write("moving.png", random_animation());
  write("x.npy", Picture::random({180, 180, 1, Depth::F32}).file("npy"));
  write("shader.glsl", "void mainImage(out vec4 c, in vec2 at) { c = vec4(at / iResolution.xy, iTime, 1); }");
  write("double.comp", R"(layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
void main() { uint i = gl_GlobalInvocationID.x; if (i < y.length()) y[i] = 2 * x[i]; })");
  write("copy.comp", R"(layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D from;
layout(binding = 1, rgba8) uniform writeonly image2D to;
void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(to, at, imageLoad(from, at)); })");
  restore_outputs();
}

void FaultSandbox::restore_outputs() const {
  for (const Task& task : tasks()) write(task.output(), "precious");
}

void FaultSandbox::check_failure(const Outcome& outcome, int status, const std::string& cause) const {
  CHECK(outcome.status == status);
  CHECK(outcome.err == Holding{cause});
  CHECK(outcome.err.starts_with("gpuc: "));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  check_nothing_lost();
}

void FaultSandbox::check_nothing_lost() const {
  std::set<std::string> outputs;
  for (const Task& task : tasks()) outputs.insert(task.output());
  CHECK(files("out").size() == outputs.size());
  for (const std::string& output : outputs) CHECK((read(output) == "precious"));
}

}  // namespace gpuc::test

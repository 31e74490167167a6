#include "commands/view.hpp"

#include <chrono>

#include <unistd.h>

#include "base/fail.hpp"
#include "commands/imgproc.hpp"
#include "commands/reloader.hpp"
#include "image/process.hpp"
#include "io/codecs/reader.hpp"
#include "io/input_list.hpp"
#include "runtime/json.hpp"
#include "runtime/picture_output.hpp"
#include "term/progress.hpp"
#include "view/shadertoy.hpp"

namespace gpuc {
namespace {

void check_usage(const ViewOptions& options, const Job& job) {
  if (options.files.size() != 1) fail_usage("view needs one shader, or pictures; see 'gpuc view --help'");
  if (job.options.verify) fail_usage("a shader has no CPU path, so view cannot --verify");
  if (options.output || options.format) return;
  if (job.options.json) fail_usage("--json reports on what -o wrote; name an output file");
  if (isatty(job.call.out) != 1 && !options.frames)
    fail_usage("stdout is not a terminal; give -o FILE, or -o - for a stream of pictures");
}

view::Channels read_channels(const ViewOptions& options, Job& job) {
  image::Recipe recipe;
  recipe.output.srgb.set("true");
  recipe.output.depth.set("8");
  recipe.output.channels.set("4");
  view::Channels channels;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const std::optional<std::string>& path = options.channels.at(i);
    if (!path) continue;
    const ProfiledStage stage(job.profiler(), "read");
    Image image = read_image(job.call.open(*path));
    image = with_context(*path, [&] { return image::process_on_cpu(std::move(image), recipe, ImageFormat::Pam); });
    for (const std::string& warning : image.warnings) job.log.notice(fmt::format("{}: {}", *path, warning));
    channels.at(i) = image.pixels;
  }
  return channels;
}

std::array<float, 4> local_date() {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const auto whole = static_cast<std::time_t>(now.count());
  std::tm date{};
  localtime_r(&whole, &date);
  const double seconds = date.tm_hour * 3600 + date.tm_min * 60 + date.tm_sec + std::fmod(now.count(), 1);
  return {static_cast<float>(1900 + date.tm_year), static_cast<float>(date.tm_mon), static_cast<float>(date.tm_mday),
          static_cast<float>(seconds)};
}

void show_live(const ViewOptions& options, const ShaderSource& source, const view::Channels& channels, Job& job) {
  const Context gpu = job.gpu();
  view::Renderer renderer(gpu, channels, job.call.stop);
  const Reloader reloader(source, [&](const ShaderSource& text) { return view::compile_shadertoy(gpu, text); });

  Animation animation{
      .title = std::filesystem::path(source.name).filename(), .fps = options.live.fps, .start_time = options.time};
  animation.frames = options.frames.value_or(animation.frames);
  animation.alarm = [&] { return reloader.state().error; };
  animation.draw = [&](const Moment& moment) {
    const view::Frame frame{moment.width, moment.height, moment.time, moment.delta,
                            moment.frame, moment.mouse,  local_date()};
    return to_bytes(renderer.render(reloader.state().kernel, frame).bytes());
  };
  ScreenSetting screen = screen_setting(options.live, job.call);
  screen.mouse = true;
  if (options.size) screen.largest = Cells{(*options.size)[0], ceil_div((*options.size)[1], 2)};
  play(animation, screen);
}

// The date is fixed, so that the same command gives the same bytes.
void write_frames(const ViewOptions& options, const ShaderSource& source, const view::Channels& channels,
                  PictureOutput& output, Job& job) {
  const Context gpu = job.gpu();
  view::Renderer renderer(gpu, channels, job.call.stop);
  const Kernel shader = view::compile_shadertoy(gpu, source);
  const std::size_t frames = options.frames.value_or(1);
  const PixelLayout& layout = output.layout();
  {
    Progress progress(job.log, "frames", frames);
    for (std::size_t i = 0; i < frames; ++i) {
      const double time = options.time + static_cast<double>(i) / options.live.fps;
      const view::Frame frame{
          layout.width, layout.height, time, 1 / options.live.fps, i, {}, {2000, 0, 1, static_cast<float>(time)}};
      output.write(with_context(source.name, [&] { return renderer.render(shader, frame); }));
      progress.advance();
    }
  }
  output.commit();
  if (!job.options.json) return;
  job.print(json_line({{"device", gpu.info().name},
                       {"output", *options.output},
                       {"width", layout.width},
                       {"height", layout.height},
                       {"frames", frames}}));
}

bool is_picture_or_folder(const std::string& path, const Invocation& call) {
  if (names_picture(path) || is_folder(call, path) || is_archive(call, path)) return true;
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(call.resolve(path), ignored)) return false;
  Input input = call.open(path);
  return looks_like_picture(input);
}

void show_pictures(const ViewOptions& options, Job& job) {
  if (options.output || options.format || (!options.graphics && isatty(job.call.out) != 1))
    fail_usage("view shows pictures only on a terminal, or with --graphics; to convert one, use imgproc");
  ImgprocOptions showing{.paths = options.files, .outputs = {"-"}, .graphics = options.graphics};
  if (options.size)
    showing.recipe.parameter("resize").set(fmt::format("{}x{}", (*options.size)[0], (*options.size)[1]));
  run_imgproc(showing, job);
}

}  // namespace

void run_view(const ViewOptions& options, Job& job) {
  if (!options.files.empty() && is_picture_or_folder(options.files[0], job.call)) return show_pictures(options, job);
  check_usage(options, job);
  std::optional<PictureOutput> output;
  if (options.output || options.format) {
    const auto [width, height] = options.size.value_or(std::array<std::size_t, 2>{1280, 720});
    output.emplace(options.output.value_or("-"), options.format, PixelLayout{width, height, 3},
                   options.frames.value_or(1), job);
  }
  job.use_vulkan("view");
  const ShaderSource source = read_shader(options.files[0], job.call);
  const view::Channels channels = read_channels(options, job);
  job.move_to_device_for_shader(source.name, view::capabilities_of_shadertoy(job.gpu(), source));
  output ? write_frames(options, source, channels, *output, job) : show_live(options, source, channels, job);
}

}  // namespace gpuc

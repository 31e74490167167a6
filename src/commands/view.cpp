#include "commands/view.hpp"

#include <chrono>

#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "commands/imgproc.hpp"
#include "commands/reloader.hpp"
#include "commands/view_project.hpp"
#include "io/codecs/reader.hpp"
#include "io/input_list.hpp"
#include "runtime/json.hpp"
#include "runtime/picture_input.hpp"
#include "runtime/picture_output.hpp"
#include "runtime/replacement.hpp"
#include "term/progress.hpp"
#include "view/renderer.hpp"

namespace gpuc {
namespace {

void check_usage(const ViewOptions& options, const Job& job) {
  if (options.files.size() != 1) fail_usage("view needs one shader, or pictures; see 'gpuc view --help'");
  if (job.options.verify) fail_usage("a shader has no CPU path, so view cannot --verify");
  if (std::ranges::count(shader_paths(options), "-") > 1) fail_usage("only one shader can come from stdin");
  if (options.output || options.format) return;
  if (options.skip) fail_usage("--skip leaves frames out of what -o writes; name an output file");
  if (job.options.json) fail_usage("--json reports on what -o wrote; name an output file");
  if (isatty(job.call.out) != 1 && !options.frames)
    fail_usage("stdout is not a terminal; give -o FILE, or -o - for a stream of pictures");
}

void check_overwrites(const std::string& output, const ViewOptions& options, const view::Project& project,
                      const Invocation& call) {
  std::vector<std::string> inputs = shader_paths(options);
  for (const auto& pass : project.passes) {
    for (const view::Channel& channel : pass ? pass->channels : view::Channels()) {
      if (channel.kind == view::Channel::Kind::Picture) inputs.push_back(channel.path);
    }
  }
  for (const std::string& input : inputs) refuse_replacing(output, input, call);
}

view::Renderer make_renderer(Job& job) {
  const auto load = [&job](const std::string& path) {
    return read_picture_as_shown(job.call.open(path), ShownAs::Rgba8, job).pixels;
  };
  return {job.gpu(), load, job.call.stop};
}

std::vector<std::uint8_t> key_codes_of(const Moment& moment) {
  std::vector<std::uint8_t> codes;
  for (const std::variant<char, Arrow>& key : moment.keys) {
    if (const Arrow* arrow = std::get_if<Arrow>(&key)) {
      codes.push_back(static_cast<std::uint8_t>(view::Keyboard::left_arrow + static_cast<int>(*arrow)));
    } else if (const auto code = view::Keyboard::code_of(std::get<char>(key))) {
      codes.push_back(*code);
    }
  }
  return codes;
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

void show_live(const ViewOptions& options, const std::vector<ShaderSource>& files, Job& job) {
  const Context gpu = job.gpu();
  const Reloader<view::Program> reloader(files, [&](const std::vector<ShaderSource>& now) {
    return view::Program(gpu, assemble_project(options, now, job.call));
  });
  view::Renderer renderer = make_renderer(job);
  renderer.prepare(reloader.state().product);

  Animation animation{.title = std::filesystem::path(files[0].name).filename(),
                      .fps = options.live.fps,
                      .start_time = options.time,
                      .can_restart = true};
  animation.frames = options.frames.value_or(animation.frames);
  animation.error_line = [&] { return reloader.state().error; };
  animation.takes_keys = [&] { return reloader.state().product.reads(&view::Channel::is_keyboard); };
  animation.draw = [&](const Moment& moment) {
    const view::Frame frame{moment.width, moment.height, moment.time,  moment.delta,
                            moment.frame, moment.mouse,  local_date(), key_codes_of(moment)};
    return to_bytes(renderer.render(reloader.state().product, frame).bytes());
  };
  ScreenSetting screen = screen_setting(options.live, job.call);
  screen.mouse = true;
  if (options.size) screen.largest = Cells{(*options.size)[0], ceil_div((*options.size)[1], 2)};
  play(animation, screen);
}

// The date is fixed, so that the same command gives the same bytes.
void write_frames(const ViewOptions& options, const view::Project& project, PictureOutput& output, Job& job) {
  const Context gpu = job.gpu();
  const view::Program program(gpu, project);
  view::Renderer renderer = make_renderer(job);
  renderer.prepare(program);
  const std::size_t skipped = options.skip.value_or(0);
  const std::size_t frames = options.frames.value_or(1);
  const PixelLayout& layout = output.layout();
  {
    Progress progress(job.log, "frames", skipped + frames);
    for (std::size_t i = 0; i < skipped || i - skipped < frames; ++i) {
      throw_if_cancelled(job.call.stop);
      const double time = options.time + static_cast<double>(i) / options.live.fps;
      const view::Frame frame{
          layout.width, layout.height, time, 1 / options.live.fps, i, {}, {2000, 0, 1, static_cast<float>(time)}};
      with_context(options.files[0], [&] { renderer.advance(program, frame); });
      if (i >= skipped) output.write(with_context(options.files[0], [&] { return renderer.render(program, frame); }));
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
  const std::vector<ShaderSource> files = read_shaders(shader_paths(options), job.call);
  const view::Project project = assemble_project(options, files, job.call);
  if (options.output) check_overwrites(*options.output, options, project, job.call);
  for (const std::string& warning : project.warnings) job.log.notice(warning);
  job.move_to_device_for_shader(files[0].name, view::capabilities_of(project, job.runtime.compiler()));
  if (output) {
    write_frames(options, project, *output, job);
  } else {
    show_live(options, files, job);
  }
}

}  // namespace gpuc

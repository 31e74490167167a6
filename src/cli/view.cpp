#include "commands/view.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "io/codecs/formats.hpp"

namespace gpuc {
namespace {

Command declare_view(Options& add) {
  const auto options = std::make_shared<ViewOptions>();
  add.positionals("FILE", "GLSL that defines mainImage, or pictures", options->files);
  add.value("-o,--output", "FILE", "Write a picture or frames, instead of drawing in the terminal", options->output);
  add.choice("--format", "png, ppm, raw..., if the extension does not say", image_formats, options->format, "F");
  add.value("--size", "WxH", "In pixels; default the terminal's, or with -o 1280x720",
            [options](const std::string& text) { options->size = parse_picture_size(text); });
  add.value("--time", "T", "iTime of the first frame; default 0",
            [options](const std::string& text) { options->time = parse_between(text, -1e9, 1e9); });
  add.count("--frames", "Stop after this many; with -o, default 1", options->frames, std::size_t{1});
  declare_live_options(add, options->live);
  declare_graphics(add, options->graphics);
  for (std::size_t i = 0; i < options->channels.size(); ++i)
    add.value(fmt::format("--channel{}", i), "IMAGE", fmt::format("The picture in iChannel{}", i),
              options->channels.at(i));
  return {.work = [options](Job& job) { run_view(*options, job); },
          .stays_local = [options](const Invocation&) { return !options->output && !options->format; },
          .runs_user_code = [](const Invocation&) { return true; }};
}

}  // namespace

Subcommand view_subcommand() {
  return {"view", "Show pictures in the terminal, or draw a Shadertoy shader there or into files",
          "  gpuc view PICTURE...\n"
          "  gpuc view SHADER [--size WxH] [--time T] [--frames N] [-o FILE]",
          "  gpuc view samples/lake.png\n"
          "  gpuc view samples/shaders/lake.glsl\n"
          "  gpuc view samples/shaders/pillars.glsl --size 1920x1080 --time 3 -o pillars.png\n"
          "  gpuc view samples/shaders/tunnel.glsl --frames 600 -o - | ffmpeg -framerate 60 -i - tunnel.mp4",
          declare_view};
}

}  // namespace gpuc

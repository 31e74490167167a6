#include "commands/view.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "io/codecs/formats.hpp"

namespace gpuc {
namespace {

ChannelOption parse_channel(std::size_t number, const std::string& text) {
  ChannelOption option{.number = number, .text = text, .source = text};
  for (std::size_t pass = 0; pass < view::pass_names.size(); ++pass) {
    const std::string prefix = fmt::format("{}=", view::pass_names.at(pass));
    if (!text.starts_with(prefix)) continue;
    option.pass = pass;
    option.source.erase(0, prefix.size());
  }
  // A filter and a wrap are read from the end, so that a file's name may hold a comma.
  for (std::size_t comma = option.source.rfind(','); comma != std::string::npos; comma = option.source.rfind(',')) {
    const auto filter = value_named(sampler_filters, option.source.substr(comma + 1));
    const auto wrap = value_named(sampler_wraps, option.source.substr(comma + 1));
    if (!filter && !wrap) break;
    if (filter) option.filter = filter;
    if (wrap) option.wrap = wrap;
    option.source.resize(comma);
  }
  return option;
}

void declare_shader_parts(Options& add, ViewOptions& options) {
  add.group("The shader's other parts");
  for (std::size_t i = 0; i < view::buffer_count; ++i) {
    add.value(fmt::format("--buffer-{}", view::pass_names.at(i)), "FILE",
              i == 0 ? "A pass that draws into a buffer, before the image" : "Like --buffer-a", options.buffers.at(i));
  }
  add.value("--common", "FILE", "Code that goes before each pass", options.common);
  for (std::size_t i = 0; i < view::channel_count; ++i) {
    add.each(fmt::format("--channel{}", i), "[PASS=]SOURCE",
             i == 0 ? "What iChannel0 reads: a picture, a buffer (a to d) or keyboard; a filter and a wrap mode may "
                      "follow, as in a,nearest,repeat"
                    : "Like --channel0",
             [&options, i](const std::string& text) { options.channels.push_back(parse_channel(i, text)); });
  }
  add.value("--pick", "NAME", "One of the shaders in an export, by its name or id", options.pick);
}

Command declare_view(Options& add) {
  const auto options = std::make_shared<ViewOptions>();
  add.positionals("FILE", "A shader, Shadertoy's JSON export, or pictures", options->files);
  add.value("-o,--output", "FILE", "Write a picture or frames, instead of drawing in the terminal", options->output);
  add.choice("--format", "png, ppm, raw..., if the extension does not say", image_formats, options->format, "F");
  add.value("--size", "WxH", "In pixels; default the terminal's, or with -o 1280x720",
            [options](const std::string& text) { options->size = parse_picture_size(text); });
  add.value("--time", "T", "iTime of the first frame; default 0",
            [options](const std::string& text) { options->time = parse_between(text, -1e9, 1e9); });
  add.count("--frames", "Stop after this many; with -o, default 1", options->frames, std::size_t{1});
  add.count("--skip", "With -o, run this many frames before the first that is written", options->skip);
  declare_live_options(add, options->live);
  declare_graphics(add, options->graphics);
  declare_shader_parts(add, *options);
  return {.work = [options](Job& job) { run_view(*options, job); },
          .stays_local = [options](const Invocation&) { return !options->output && !options->format; },
          .runs_user_code = [](const Invocation&) { return true; }};
}

}  // namespace

Subcommand view_subcommand() {
  return {"view", "Show pictures in the terminal, or draw a Shadertoy shader there or into files",
          "  gpuc view PICTURE...\n"
          "  gpuc view SHADER [--size WxH] [--time T] [--frames N] [-o FILE]\n"
          "  gpuc view IMAGE --buffer-a FILE --channel0 a [--common FILE]",
          "  gpuc view samples/lake.png\n"
          "  gpuc view samples/shaders/lake.glsl\n"
          "  gpuc view samples/reaction/image.glsl --buffer-a samples/reaction/step.glsl --channel0 a,repeat\n"
          "  gpuc view samples/shaders/pillars.glsl --size 1920x1080 --time 3 -o pillars.png\n"
          "  gpuc view samples/shaders/tunnel.glsl --frames 600 -o - | ffmpeg -framerate 60 -i - tunnel.mp4",
          declare_view};
}

}  // namespace gpuc

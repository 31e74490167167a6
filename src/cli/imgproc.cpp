#include "commands/imgproc.hpp"

#include "cli/batch_options.hpp"
#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "commands/imgproc/presets.hpp"
#include "io/codecs/yuv.hpp"
#include "pipeline/work.hpp"

namespace gpuc {
namespace {

// ffmpeg's names.
constexpr std::array<Named<PixelLayout>, 6> raw_formats{{{"rgb24", {0, 0, 3, Depth::U8}},
                                                         {"rgba", {0, 0, 4, Depth::U8}},
                                                         {"rgb48le", {0, 0, 3, Depth::U16}},
                                                         {"rgba64le", {0, 0, 4, Depth::U16}},
                                                         {"gray", {0, 0, 1, Depth::U8}},
                                                         {"gray16le", {0, 0, 1, Depth::U16}}}};

constexpr std::array<Named<Coder>, 3> codecs{{{"auto", Coder::Auto}, {"gpu", Coder::Gpu}, {"cpu", Coder::Cpu}}};

constexpr std::array<Named<YuvFormat>, 6> planar_formats{{{"yuv420p", {0, 0, 8, Subsampling::Quartered}},
                                                          {"yuv422p", {0, 0, 8, Subsampling::Halved}},
                                                          {"yuv444p", {0, 0, 8, Subsampling::Full}},
                                                          {"yuv420p10le", {0, 0, 10, Subsampling::Quartered}},
                                                          {"yuv422p10le", {0, 0, 10, Subsampling::Halved}},
                                                          {"yuv444p10le", {0, 0, 10, Subsampling::Full}}}};

RawFormat parse_raw(const std::string& text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> parts = split(lower, ':');
  const auto size = parse_pair(parts.front(), 'x');
  std::optional<YuvFormat> planar = value_named(planar_formats, parts.back());
  const std::optional<PixelLayout> layout = planar ? layout_of(*planar) : value_named(raw_formats, parts.back());
  if (parts.size() != 2 || !size || !layout) {
    fail_usage("expected WxH:FORMAT, with one of {}, {}, not '{}'", join(names_in(raw_formats), ", "),
               join(names_in(planar_formats), ", "), text);
  }
  const auto [width, height] = *size;
  if (planar)
    planar = {.width = width,
              .height = height,
              .bits = planar->bits,
              .subsampling = planar->subsampling,
              .matrix = usual_matrix(height)};
  return {{width, height, layout->channels, layout->depth}, planar};
}

Shard parse_shard(const std::string& text) {
  const auto pair = parse_pair(text, '/');
  if (!pair || (*pair)[0] > (*pair)[1] || (*pair)[1] > UINT32_MAX)
    fail_usage("expected K/N with K from 1 to N, not '{}'", text);
  return {(*pair)[0], (*pair)[1]};
}

void declare_parameters(Options& add, const std::vector<image::Parameter*>& parameters) {
  for (image::Parameter* parameter : parameters) {
    const auto& [name, kind, placeholder, help, choices, repeats, takes_list] = parameter->description();
    if (kind == image::Parameter::Kind::Switch) {
      add.flag("--" + name, help, [parameter] { parameter->set("true"); });
    } else {
      const Options::Setter set = [parameter](const std::string& text) { parameter->set(text); };
      if (repeats) {
        add.each("--" + name, placeholder, help, set);
      } else {
        add.value("--" + name, placeholder, help, set);
      }
      add.offer(choices);
    }
  }
}

// Other tools spell the quality -q 80, -q80 or -quality 80. Here that would be --quiet, and a file called 80.
void hint_at_quality(std::span<const std::string> words, const Invocation& call) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const std::string& word = words[i];
    if (!word.starts_with("-q")) continue;
    const bool takes_next = (word == "-q" || word == "-quality") && i + 1 < words.size();
    const std::string value = takes_next ? words[i + 1] : word.substr(word.starts_with("-q=") ? 3 : 2);
    const std::uint64_t quality = parse_count(value).value_or(0);
    std::error_code ignored;
    if (quality >= 1 && quality <= 100 && !(word == "-q" && std::filesystem::exists(call.resolve(value), ignored)))
      fail_usage("-q is --quiet; for the quality, use --quality {}", quality);
  }
}

Command declare_imgproc(Options& add) {
  const auto options = std::make_shared<ImgprocOptions>();
  add.positionals("PATH", "Inputs, or IN and OUT", options->paths);
  add.group("Operations, which apply in this order");
  declare_parameters(add, options->recipe.operation_parameters());
  add.group("Output");
  add.each("-o,--output", "OUT", "A file, a folder/, a .tar, or a template such as '{stem}-{width}.{ext}'; may repeat",
           [options](const std::string& text) { options->outputs.push_back(text); });
  add.flag("--stack", "Write all the pictures as the rows of one .npy or @name", options->stack);
  add.flag("--archive", "Write a tar archive, whatever the output's name", options->archive);
  add.count("--sheet", "Put all the results on one contact sheet, with so many columns", options->sheet,
            std::size_t{1});
  declare_graphics(add, options->graphics);
  add.flag("--force", "Replace an input even if that loses frames, bands or precision", options->force);
  declare_parameters(add, options->recipe.output.parameters());
  add.group("Presets");
  add.each("--preset", "NAME|FILE", "Take settings from a preset; later ones and flags override it; may be a list",
           [options](const std::string& text) { options->presets.push_back(text); });
  add.offer(imgproc::preset_names);
  add.flag("--list-presets", "List the presets", options->list_presets);
  add.value("--save-preset", "FILE", "Write these settings as a preset", options->save_preset);
  add.value("--export-cube", "FILE", "Write the colour operations as a 3D LUT", options->export_cube);
  add.count("--cube-size", "The LUT's points along each axis; default 33", options->cube_size, std::size_t{2});
  add.group("Batches and streams");
  declare_batch_options(add, *options);
  add.flag("--skip-existing", "Leave out inputs whose output exists", options->skip_existing);
  add.flag("--update", "Skip an input unless it is newer than its output", options->update);
  add.value("--shard", "K/N", "Process only part K of N of the inputs; the split is the same on every machine",
            [options](const std::string& text) { options->shard = parse_shard(text); });
  add.choice("--codec", "Where JPEG, PNG and YUV are coded; the bytes are the same", codecs, options->codec);
  add.value("--raw", "WxH:FORMAT", "Headerless frames in and out: rgb24, rgba, rgb48le, yuv420p, yuv420p10le...",
            [options](const std::string& text) { options->raw = parse_raw(text); });
  add.choice("--matrix", "The YUV colour matrix; default 709 from 720 lines up, else 601", yuv_matrices,
             options->matrix);
  add.count("--frame", "Take only this frame or page, from 1", options->frame, std::size_t{1});
  // The user's own preset may hold an expression.
  const auto may_have_expression = [options](const Invocation& call) {
    const auto is_built_in = [&](const std::string& text) {
      return std::ranges::all_of(imgproc::presets_in(text, call),
                                 [&](const std::string& name) { return imgproc::is_built_in_preset(name, call); });
    };
    return options->recipe.needs_vulkan() || !std::ranges::all_of(options->presets, is_built_in);
  };
  return {.work = [options](Job& job) { run_imgproc(*options, job); },
          .stays_local = [options](const Invocation& call) { return imgproc::goes_to_terminal(*options, call); },
          .runs_user_code = may_have_expression,
          .check_words = hint_at_quality};
}

}  // namespace

Subcommand imgproc_subcommand() {
  return {"imgproc",
          "Grade, resize and convert pictures",
          "  gpuc imgproc [OPTIONS] IN OUT\n"
          "  gpuc imgproc [OPTIONS] IN... -o FOLDER/ | TEMPLATE | ARCHIVE.tar | STACK.npy",
          "  gpuc imgproc --brightness 0.6 in.png out.png\n"
          "  gpuc imgproc --preset warm shoot/ -o export/\n"
          "  gpuc imgproc -r --resize '400x400^' --sharpen 0.5 site/ -o 'thumbs/{dir}/{stem}.webp'\n"
          "  gpuc imgproc --resize 320,640,1280 --format jpg,webp photos/ -o 'web/{stem}-{width}.{ext}'\n"
          "  gpuc imgproc --resize 400x400 --pad 400x400 --background transparent --overlay logo.png in.heic tile.png\n"
          "  gpuc imgproc --rotate 1.5 --auto-white --auto-levels --shadows 0.7 --denoise 0.3 shoot/ -o export/\n"
          "  gpuc imgproc --resize 400 --preset warm,cool,moody,noir --sheet 2 photo.jpg looks.jpg\n"
          "  ffmpeg -i in.mov -f yuv4mpegpipe -strict -1 - | gpuc imgproc --lut film.cube - - | ffmpeg -i - out.mov",
          declare_imgproc,
          {"--output", "--resize", "--crop", "--format", "--quality", "--preset", "--brightness", "--contrast",
           "--recursive", "--update"}};
}

}  // namespace gpuc

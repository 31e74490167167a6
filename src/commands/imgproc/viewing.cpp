#include "commands/imgproc/viewing.hpp"

#include "runtime/data_format.hpp"

namespace gpuc::imgproc {
namespace {

constexpr image::Size usual_cell{400, 400};

ImageFormat format_of_sheet(const std::string& path, const image::OutputSettings& settings) {
  if (settings.format.given_as_flag() && settings.format.texts()[0].find(',') != std::string::npos)
    fail_usage("--sheet writes one picture, so --format cannot be a list");
  const bool has_known_extension = value_named(image_formats, extension_of(path)).has_value();
  if (settings.format.given_as_flag() || (settings.format.given() && !has_known_extension)) return *settings.format;
  return picture_format_of(path, ImageFormat::Png);
}

}  // namespace

Viewing viewing_for(const ImgprocOptions& options, const Paths& paths, const Look& look, const Invocation& call) {
  Viewing viewing;
  if (options.sheet) {
    const auto writing = std::make_shared<image::Recipe>();
    image::copy_settings(look.recipe->output.parameters(), writing->output.parameters());
    const ImageFormat format = format_of_sheet(paths.outputs[0], writing->output);
    writing->output.require_held_by(format, ErrorKind::Usage);
    writing->output.require_honoured_by({format});
    viewing.sheet = {*options.sheet, writing, format};
  }
  if (goes_to_terminal(options, call)) viewing.terminal.emplace(call, options.graphics);
  return viewing;
}

Look look_for_viewing(const Look& look, const Viewing& viewing) {
  Look shown{std::make_shared<image::Recipe>(), look.preset};
  image::copy_settings(look.recipe->operation_parameters(), shown.recipe->operation_parameters());
  image::OutputSettings& settings = shown.recipe->output;
  image::copy_settings({&look.recipe->output.background}, {&settings.background});
  settings.format.set("npy");
  settings.srgb.set("true");
  settings.depth.set("8");
  settings.channels.set(viewing.sheet && viewing.sheet->writing->output.background->is_transparent ? "4" : "3");
  return shown;
}

void fit_for_viewing(const std::vector<Look>& looks, const Viewing& viewing) {
  for (const Look& look : looks) {
    if (!viewing.sheet) {
      look.recipe->shrink_to_fit(viewing.terminal.value().largest());
    } else if (!look.recipe->parameter("resize").given_as_flag()) {
      look.recipe->shrink_to_fit(usual_cell);
    }
  }
}

}  // namespace gpuc::imgproc

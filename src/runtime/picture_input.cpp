#include "runtime/picture_input.hpp"

#include "base/fail.hpp"
#include "image/process.hpp"
#include "io/codecs/double_samples.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc {

Image read_picture_as_shown(Input input, ShownAs layout, Job& job) {
  const ProfiledStage stage(job.profiler(), "read");
  const std::string name = input.name();
  Image image = read_image(std::move(input));
  std::vector<std::string> omissions = image.omissions;
  if (image.doubles) omissions.emplace_back(double_precision);
  if (image.indexed) omissions.emplace_back("its palette");
  if (!image.colour.icc.empty()) omissions.emplace_back("its colour profile");
  if (!image.metadata.exif.empty() || !image.metadata.xmp.empty()) omissions.emplace_back("its metadata");

  image::Recipe recipe;
  recipe.output.srgb.set("true");
  if (layout == ShownAs::Rgba8) {
    recipe.output.depth.set("8");
    recipe.output.channels.set("4");
  }
  if (layout == ShownAs::Rgba8 || image.layout().depth != Depth::F32)
    image = with_context(name, [&] { return image::process_on_cpu(std::move(image), recipe, ImageFormat::Pam); });
  for (const std::string& warning : image.warnings) job.log.notice(fmt::format("{}: {}", name, warning));
  image.omissions = std::move(omissions);
  return image;
}

}  // namespace gpuc

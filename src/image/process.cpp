#include "image/process.hpp"

#include "base/parallel.hpp"
#include "image/cpu_renderer.hpp"

namespace gpuc::image {
namespace {

Encoding encoding_of(Depth depth) { return depth == Depth::F32 ? Encoding::Linear : Encoding::Profile; }

Profile usable_profile(Image& image) {
  Profile profile = read_profile(image);
  if (profile.kind == Profile::Kind::Unusable) {
    image.warnings.emplace_back("ignoring its colour profile, which is damaged or does not fit its pixels");
    image.metadata.icc.clear();
    profile = read_profile(image);
  }
  // Floats are linear whatever the profile says.
  if (image.pixels.layout.depth == Depth::F32) profile.space.curves.reset();
  return profile;
}

PixelLayout output_layout(const Plan& plan, const Image& image, const OutputSettings& settings, ImageFormat format,
                          Depth depth) {
  std::size_t channels = (plan.facts.coloured ? 3 : 1) + (plan.has_alpha() ? 1U : 0U);
  // Headerless frames could not tell their reader that they had gained colour.
  if (image.format == ImageFormat::Raw && format == ImageFormat::Raw) channels = image.pixels.layout.channels;
  if (settings.channels.given()) channels = narrow<std::size_t>(*settings.channels);
  return fit_layout({plan.size()[X], plan.size()[Y], channels, depth}, format);
}

// Whether the profile, if there is one, can go with the result and still describe it.
bool profile_survives(const PixelLayout& input, const PixelLayout& output, const OutputSettings& settings,
                      ImageFormat format) {
  const bool wanted =
      !*settings.srgb && (*settings.metadata == MetadataPolicy::All || *settings.metadata == MetadataPolicy::NoGps);
  return wanted && traits_of(format).holds_profile && input.has_colour() == output.has_colour() &&
         encoding_of(input.depth) == encoding_of(output.depth);
}

}  // namespace

PlannedImage plan_image(Image image, const Recipe& recipe, ImageFormat format, std::size_t max_pixels,
                        std::size_t threads) {
  const OutputSettings& settings = recipe.output;
  settings.require_held_by(format, ErrorKind::Job);
  const Profile profile = usable_profile(image);
  PixelLayout input = image.pixels.layout;
  if (image.cmyk) input.channels = 3;
  const Depth depth = fit_layout({1, 1, 1, settings.depth.chosen().value_or(input.depth)}, format).depth;

  Plan plan(input, profile.space, encoding_of(input.depth),
            {.orientation = orientation_of(image.metadata),
             .unbounded = input.depth == Depth::F32 && depth == Depth::F32,
             .coloured = input.has_colour(),
             .max_pixels = max_pixels,
             .warnings = std::move(image.warnings)});
  for (const auto& operation : recipe.operations) operation->plan(plan);

  const Triple& background = *settings.background;
  const bool flattens = input.has_alpha() && !output_layout(plan, image, settings, format, depth).has_alpha();
  plan.facts.coloured |= flattens && (background[0] != background[1] || background[1] != background[2]);
  const PixelLayout output = output_layout(plan, image, settings, format, depth);

  const bool is_other = profile.kind == Profile::Kind::Other;
  const bool converts =
      (image.cmyk || !image.metadata.icc.empty()) &&
      (image.cmyk || !profile_survives(input, output, settings, format) || (is_other && plan.reads_colour()));
  Pixels source = converts && is_other ? convert_to_srgb(image, threads) : std::move(image.pixels);

  Image result{
      .metadata = edit_metadata(std::move(image.metadata), *settings.metadata,
                                {output.width, output.height, plan.facts.orientation, plan.transposed(), converts}),
      .format = format,
      .lossless = image.lossless,
      .jpeg = image.jpeg,
      .warnings = std::move(plan.facts.warnings)};
  return {std::move(plan).finish({output, encoding_of(depth), converts, background}), std::move(source),
          std::move(result)};
}

Image process_on_cpu(Image image, const Recipe& recipe, ImageFormat format) {
  auto [program, source, result] =
      plan_image(std::move(image), recipe, format, default_max_pixels, available_threads());
  result.pixels = CpuRenderer(available_threads()).render(program, std::move(source));
  return std::move(result);
}

Cube::Table bake_lut(const Recipe& recipe, std::size_t size, Renderer& renderer, Axis long_side) {
  Size sides{size, size};
  sides.at(long_side) *= size;
  const Pixels identity({sides[X], sides[Y], 3, Depth::F32});
  const std::span<float> points = mutable_view_as<float>(identity.bytes());
  const std::array<std::size_t, 3> strides{1, size, size * size};
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = static_cast<float>(i / 3 / strides.at(i % 3) % size) / static_cast<float>(size - 1);
  }
  Plan plan(identity.layout, {}, Encoding::Srgb, {.coloured = true});
  for (const auto& operation : recipe.operations) {
    if (operation->traits().colour_only) operation->plan(plan);
  }
  const Pixels baked = renderer.render(std::move(plan).finish({identity.layout, Encoding::Srgb}), identity);
  Cube::Table table{.size = size};
  for (const float value : view_as<float>(baked.bytes())) table.values.push_back(to_unit(value));
  return table;
}

}  // namespace gpuc::image

#include "image/process.hpp"

#include "base/parallel.hpp"
#include "image/adaptation.hpp"
#include "image/cpu_renderer.hpp"
#include "image/hdr.hpp"
#include "image/integer_result.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/codecs/no_data.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/y4m.hpp"
#include "io/codecs/yuv.hpp"
#include "io/metadata/gdal_tags.hpp"

namespace gpuc::image {
namespace {

Profile usable_profile(Image& image) {
  Profile profile = read_profile(image);
  if (profile.kind != Profile::Kind::Unusable) return profile;
  image.warnings.emplace_back("ignoring its colour profile, which is damaged or does not fit its pixels");
  image.omissions.emplace_back("its colour profile, which cannot be used");
  image.colour.icc.clear();
  image.metadata.icc.clear();
  return read_profile(image);
}

bool is_linear(const std::optional<ToneCurves>& curves, double tolerance) {
  return curves && std::ranges::all_of(*curves, [&](const ToneCurve& c) { return c.distance_from({}) < tolerance; });
}

// The decisions about one picture, in the order in which they depend on one another.
class Planner {
 public:
  // With `masks`, the picture's no-data cells are transparent while it is rendered.
  Planner(Image image, const Recipe& recipe, const PlanOptions& options, bool masks)
      : image_(std::move(image)),
        recipe_(recipe),
        settings_(recipe.output),
        options_(options),
        profile_(usable_profile(image_)),
        has_floats_(image_.layout().depth == Depth::F32 && !image_.integers),
        keeps_integers_(image_.integers && !settings_.depth_for(options.format) && !recipe.range.given() &&
                        (options.format == ImageFormat::Tiff || options.format == ImageFormat::Npy)),
        depth_(output_depth()),
        writes_floats_(depth_ == Depth::F32 && !keeps_integers_),
        masks_(masks) {}

  PlannedImage plan() && {
    Plan plan = start_plan();
    recipe_.plan(plan);
    const Triple& background = settings_.background->colour;
    const bool flattens = plan.has_alpha() && !masks_ && !output_layout(plan).has_alpha();
    plan.facts.coloured |= flattens && !settings_.background->is_grey();
    const PixelLayout output = output_layout(plan);

    const ColourSpace& colour = image_.colour;
    const bool is_srgb = colour.model == ColourModel::Rgb && colour.icc.empty() && !colour.hdr;
    const bool converts = !is_srgb && !space_survives(output, plan.reads_colour() || flattens);
    if (converts && colour.hdr) plan.prepend(hdr_to_srgb(*colour.hdr, !writes_floats_));
    const bool converts_on_host = converts && profile_.kind == Profile::Kind::Other;
    if (recipe_.range.given() || converts_on_host) image_.pixels = image_.pixels.to_host();
    if (recipe_.range.given()) image_.pixels = stretch(image_, *recipe_.range, options_.threads);
    if (converts_on_host) image_.pixels = convert_to_srgb(image_, options_.threads);

    const Reframing frame = plan.reframing();
    const std::optional<double> marker = result_marker(output);
    EditedMetadata edited = result_metadata(plan, output, converts, !is_srgb && !converts);
    image_.omissions.insert(image_.omissions.end(), edited.losses.begin(), edited.losses.end());
    if (masks_) image_.pixels = no_data_as_alpha(image_.pixels, *image_.no_data);
    PixelLayout rendered = output;
    if (marker) ++rendered.channels;
    Image result{.metadata = std::move(edited.metadata),
                 .format = options_.format,
                 .colour = converts ? ColourSpace() : colour,
                 .lossless = image_.lossless && image_.format == options_.format,
                 .jpeg = image_.jpeg,
                 .subsampling = image_.subsampling,
                 .yuv = result_video(output, frame, plan.facts.warnings),
                 .timing = image_.timing,
                 .omissions = std::move(image_.omissions),
                 .warnings = std::move(plan.facts.warnings)};
    if (result.jpeg) result.jpeg->has_quantisation = !frame.is_cropped() && !frame.is_resized();
    const bool keeps_curve = !writes_floats_ || (!is_srgb && !converts && plan.stored() == Encoding::Profile);
    return {.program = std::move(plan).finish(
                {rendered, keeps_curve ? Encoding::Profile : Encoding::Linear, converts, background}),
            .source = std::move(image_.pixels),
            .result = std::move(result),
            .frame = frame,
            .position_removed = edited.position_removed,
            .integers = keeps_integers_ ? image_.integers : nullptr,
            .no_data_marker = marker};
  }

 private:
  Depth output_depth() const {
    const Depth own = image_.layout().depth;
    const Depth usual = image_.integers && !keeps_integers_ ? std::min(own, Depth::U16) : own;
    return fit_layout({1, 1, 1, settings_.depth_for(options_.format).value_or(usual)}, options_.format).depth;
  }

  Plan start_plan() {
    // Floats are linear unless a profile gives them a curve. A range stretches the values as they are to be stored.
    const bool has_curve = image_.colour.hdr || profile_.kind == Profile::Kind::Other ||
                           (!image_.colour.icc.empty() && !is_linear(profile_.space.curves, 1e-3));
    const bool holds_light = has_floats_ && !has_curve;
    const bool stays_linear = holds_light && (!recipe_.range.given() || writes_floats_);
    WorkingSpace space = profile_.space;
    if (holds_light) space.curves.reset();
    PixelLayout input = layout_without_ink(image_);
    const bool exceeds_white = (input.depth == Depth::F32 || image_.colour.hdr) && !recipe_.range.given();
    if (recipe_.range.given()) input.depth = Depth::F32;
    if (masks_) ++input.channels;
    return Plan(input, std::move(space), stays_linear ? Encoding::Linear : Encoding::Profile,
                {.orientation = orientation_of(image_.metadata),
                 .unbounded = exceeds_white && depth_ == Depth::F32,
                 .coloured = input.has_colour() || settings_.has_palette_in(options_.format),
                 .max_pixels = options_.max_pixels,
                 .format = options_.format,
                 .prefers_even_sides = halves_chroma(),
                 .background = settings_.background.chosen(),
                 .warnings = std::move(image_.warnings)});
  }

  PixelLayout output_layout(const Plan& plan) const {
    std::size_t channels = (plan.facts.coloured ? 3 : 1) + (plan.has_alpha() && !masks_ ? 1U : 0U);
    // Headerless frames could not tell their reader that they had gained colour.
    if (image_.format == ImageFormat::Raw && options_.format == ImageFormat::Raw) channels = image_.layout().channels;
    channels = settings_.channels_for(options_.format).value_or(channels);
    return fit_layout({plan.size()[X], plan.size()[Y], channels, depth_}, options_.format);
  }

  // What the result's no-data cells are to hold, unless it has alpha to show them. It makes the metadata say so.
  std::optional<double> result_marker(const PixelLayout& output) {
    if (!masks_) return std::nullopt;
    const bool keeps_type = keeps_integers_ || (!image_.integers && depth_ == image_.layout().depth);
    const bool keeps_values = keeps_type && !recipe_.range.given() && !image_.indexed;
    const double usual_marker = writes_floats_ ? NAN : 0;
    std::optional<double> marker = keeps_values ? image_.no_data->marker : usual_marker;
    if (output.has_alpha()) marker.reset();
    if (std::optional<Exif> tags = Exif::parse(image_.metadata.exif)) {
      set_gdal_no_data(*tags, options_.format == ImageFormat::Tiff ? marker : std::nullopt);
      image_.metadata.exif = tags->serialise();
    }
    return marker;
  }

  bool writes_video() const {
    const bool stays_planar = image_.yuv && image_.format == ImageFormat::Raw && options_.format == ImageFormat::Raw;
    return codec_of(options_.format).is_video || stays_planar;
  }

  bool halves_chroma() const {
    return writes_video() &&
           yuv_format_for(image_.layout(), image_.yuv, settings_.subsampling.chosen(), {}).halves_columns();
  }

  std::optional<YuvFrame> result_video(const PixelLayout& output, const Reframing& frame,
                                       std::vector<std::string>& warnings) const {
    if (!writes_video()) return std::nullopt;
    YuvFrame video = image_.yuv.value_or(YuvFrame());
    video.format = yuv_format_for(output, image_.yuv, settings_.subsampling.chosen(), options_.matrix);
    video.planes.reset();
    reshape_y4m_pixels(video.stream_tags, frame);
    if (!reorder_y4m_fields(video.stream_tags, frame))
      warnings.emplace_back("it is interlaced, and this mixes its fields; deinterlace it first");
    return video;
  }

  MetadataPolicy policy() const {
    return settings_.metadata.chosen().value_or(options_.in_place ? MetadataPolicy::All : MetadataPolicy::NoGps);
  }

  // Whether the source's colour space can go with the result, and still describe it.
  bool space_survives(const PixelLayout& output, bool reads_colour) const {
    const PixelLayout& input = image_.layout();
    if (*settings_.srgb || policy() == MetadataPolicy::Copyright || policy() == MetadataPolicy::None) return false;
    if (image_.colour.model != ColourModel::Rgb || !codec_of(options_.format).holds_metadata) return false;
    if (input.has_colour() != output.has_colour() || has_floats_ != writes_floats_) return false;
    if (image_.colour.hdr) return !reads_colour && options_.format == image_.format && output.depth == input.depth;
    // Eight bits of nearly linear light would show bands in the shadows.
    if (output.depth == Depth::U8 && input.depth != Depth::U8 && is_linear(profile_.space.curves, 0.12)) return false;
    return !reads_colour || (profile_.kind == Profile::Kind::Shaper && input.has_colour());
  }

  EditedMetadata result_metadata(const Plan& plan, const PixelLayout& output, bool converts, bool has_profile) {
    Metadata& metadata = image_.metadata;
    const bool is_png = options_.format == ImageFormat::Png;
    if (converts) {
      metadata.icc.clear();
      metadata.png_colour.clear();
    } else if (!is_png || metadata.png_colour.empty() || !metadata.icc.empty()) {
      metadata.icc = image_.colour.icc;
    }
    const PixelLayout& input = image_.layout();
    return edit_metadata(std::move(metadata), policy(),
                         {.frame = plan.reframing(),
                          .orientation = plan.facts.orientation,
                          .converted_to_srgb = converts,
                          .has_profile = has_profile,
                          .has_all_samples = image_.omissions.empty() && output.pixel_bytes() == input.pixel_bytes(),
                          .holds_texts = is_png});
  }

  Image image_;
  const Recipe& recipe_;
  const OutputSettings& settings_;
  const PlanOptions& options_;
  Profile profile_;
  bool has_floats_;  // As the file stored them, not as stand-ins for wide integers.
  bool keeps_integers_;
  Depth depth_;
  bool writes_floats_;
  bool masks_;
};

// The stored samples come out as they went in, in other places at most.
bool keeps_samples(const Image& source, const PlannedImage& planned, const Recipe& recipe) {
  const Program& program = planned.program;
  return only_moves_pixels(program) && !recipe.range.given() && program.input.depth == program.output.depth &&
         (source.integers != nullptr) == (planned.integers != nullptr);
}

// A model's input is never of 64 bits.
bool can_write_doubles(const OutputSettings& settings, ImageFormat format) {
  const bool is_for_model = settings.layout.given() || settings.normalize.given();
  return (format == ImageFormat::Tiff || format == ImageFormat::Npy) && !settings.depth_for(format) && !is_for_model;
}

}  // namespace

void PlannedImage::finish(Array rendered) {
  result.pixels = std::move(rendered);
  if (no_data_marker)
    result.no_data = std::make_shared<const NoData>(NoData{*no_data_marker, take_alpha_as_no_data(result.pixels)});
  if (integers) {
    Array samples = result.no_data ? integers_from(result.pixels, integers->dtype())
                                   : integer_result(program, *integers, result.pixels);
    if (result.no_data) write_no_data(*result.no_data, samples.dtype(), samples.bytes());
    result.integers = std::make_shared<const Array>(std::move(samples));
  } else if (result.no_data) {
    write_no_data(*result.no_data, dtype_of(result.layout().depth), result.pixels.bytes());
  }
  if (doubles) result.doubles = std::make_shared<const Array>(moved_samples(program, *doubles));
  if (indexed) {
    result.indexed = std::make_shared<const IndexedPixels>(
        IndexedPixels{moved_samples(program, indexed->indices), indexed->palette});
  }
}

PlannedImage plan_image(Image image, const Recipe& recipe, const PlanOptions& options) {
  recipe.output.require_held_by(options.format, ErrorKind::Job);
  PlannedImage planned = Planner(image, recipe, options, false).plan();
  if (!keeps_samples(image, planned, recipe)) {
    if (image.no_data) return Planner(std::move(image), recipe, options, true).plan();
  } else if (image.doubles) {
    if (can_write_doubles(recipe.output, options.format)) planned.doubles = image.doubles;
  } else if (image.yuv && planned.result.yuv) {
    planned.is_copy = image.yuv->format == planned.result.yuv->format && !planned.frame.changes_anything();
    if (planned.is_copy) planned.result.yuv->planes = image.yuv->planes;
  } else if (image.indexed && options.in_place) {
    // The indices may be labels, which their colours do not give back.
    const bool can_keep = image.format == ImageFormat::Png && options.format == ImageFormat::Png && !image.timing;
    if (can_keep) planned.indexed = image.indexed;
    if (!can_keep) planned.result.omissions.emplace_back("its palette");
  } else if (image.indexed && image.no_data) {
    return Planner(std::move(image), recipe, options, true).plan();
  }
  return planned;
}

std::vector<Pass> outline_passes(const Recipe& recipe, const PixelLayout& layout, ImageFormat format,
                                 std::size_t max_pixels) {
  Plan plan(layout, {}, Encoding::Profile, {.coloured = true, .max_pixels = max_pixels, .format = format});
  recipe.plan(plan);
  const PixelLayout output{plan.size()[X], plan.size()[Y], layout.channels};
  return std::move(plan).finish({output, Encoding::Profile}).passes;
}

Image process_on_cpu(Image image, const Recipe& recipe, ImageFormat format) {
  PlannedImage planned = plan_image(std::move(image), recipe, {.format = format, .threads = available_threads()});
  if (!planned.program.adaptive.empty()) adapt(planned.program, take_sample(planned.program, planned.source));
  planned.finish(CpuRenderer(available_threads()).render(planned.program, planned.source));
  return std::move(planned.result);
}

Cube::Table bake_lut(const Recipe& recipe, std::size_t size, const Renderer& renderer, Axis long_side) {
  Size sides{size, size};
  sides.at(long_side) *= size;
  const Array identity = make_pixels({sides[X], sides[Y], 3, Depth::F32});
  const std::span<float> points = mutable_view_as<float>(identity.bytes());
  const std::array<std::size_t, 3> strides{1, size, size * size};
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = static_cast<float>(i / 3 / strides.at(i % 3) % size) / static_cast<float>(size - 1);
  }
  Plan plan(layout_of(identity), {}, Encoding::Srgb, {.coloured = true});
  for (const auto& operation : recipe.operations) {
    if (operation->traits().colour_only) operation->plan(plan);
  }
  const Array baked = renderer.render(std::move(plan).finish({layout_of(identity), Encoding::Srgb}), identity);
  Cube::Table table{.size = size};
  for (const float value : view_as<float>(baked.bytes())) table.values.push_back(to_unit(value));
  return table;
}

}  // namespace gpuc::image

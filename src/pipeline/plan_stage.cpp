#include "pipeline/plan_stage.hpp"

#include "image/losses.hpp"
#include "jpeg/decoder.hpp"
#include "pipeline/adapt_stage.hpp"
#include "pipeline/collisions.hpp"
#include "pipeline/cpu_stage.hpp"
#include "pipeline/encoder_choice.hpp"
#include "pipeline/georeferencing.hpp"
#include "pipeline/placement.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::imgproc {
namespace {

class PicturePlanner {
 public:
  PicturePlanner(const StageContext& context, Picture& picture)
      : context_(context),
        options_(context.options),
        job_(context.job),
        picture_(picture),
        conversion_(*picture.conversion),
        encoded_(std::exchange(picture.encoded, std::nullopt).value()) {}

  void run() {
    if (!job_.is_placed())
      place_single(options_, conversion_.item, conversion_.targets, size_if_readable(), frame_count(), job_);
    const std::vector<std::size_t> targets = targets_with_room();
    if (targets.empty() || is_up_to_date_by_header(targets)) return;
    Image image = profiled(job_.profiler(), "read", [&] { return decode(); });
    const PixelLayout layout = image.layout();
    std::size_t host_bytes = picture_.bitstream ? picture_.bitstream->data.bytes().size() : image.pixels.size_bytes();
    const auto has_range = [&](std::size_t i) { return conversion_.targets[i].recipe().range.given(); };
    if (!std::ranges::all_of(targets, has_range)) picture_.range_check = image::RangeCheck::of(image);
    with_context(picture_.name, [&] {
      for (const std::size_t target : std::span(targets).first(targets.size() - 1))
        picture_.renditions.push_back(plan(image, target));
      picture_.renditions.push_back(plan(std::move(image), targets.back()));
      skip_repeated_sizes();
      if (is_likely_for_device()) context_.device.prefetch_passes(picture_);
      adapt_on_host(picture_);
      if (job_.on_cpu()) {
        use_cpu();
      } else {
        prepare_for_device();
      }
    });
    // Results are held for only part of the time.
    for (const Rendition& rendition : picture_.renditions) {
      if (rendition.needs_pixels || rendition.is_png_for_device || rendition.is_yuv_for_device)
        host_bytes += rendition.planned.program.output.bytes() / 8;
    }
    picture_.share = std::max(picture_.share, share_of_host(host_bytes, layout.width * layout.height));
  }

 private:
  std::optional<FrameTiming> timing() const { return encoded_.samples ? encoded_.samples->timing : std::nullopt; }

  const YuvFrame* video() const {
    return encoded_.samples && encoded_.samples->yuv ? &*encoded_.samples->yuv : nullptr;
  }

  double frame_count() const {
    if (video()) return frames_in(conversion_.item, video()->format.bytes(), job_);
    return static_cast<double>(timing() ? timing()->count : 1);
  }

  ImageFormat format_for(const Target& target, ImageFormat input) const {
    return target.format.value_or(usual_result_of(input));
  }

  bool keeps_animation(const Target& target) const {
    return context_.inspects() || codec_of(format_for(target, encoded_.codec->format)).animation.writer;
  }

  PictureSize size_if_readable() const try {
    const PictureSize size = encoded_.size();
    decode_options(context_).check_size(size[0], size[1]);
    return size;
  } catch (const Error&) {
    return {1, 1};  // The decoder will say what is wrong.
  }

  std::vector<std::size_t> targets_with_room() {
    std::vector<std::size_t> targets;
    for (std::size_t i = 0; i < conversion_.targets.size(); ++i) {
      const Target& target = conversion_.targets[i];
      if (target.is_skipped) continue;
      if (timing()) {
        if (picture_.frame == 0 || keeps_animation(target)) targets.push_back(i);
        continue;
      }
      // PNGs that follow one another are not the animation that this name promises.
      const bool is_named_apng = extension_of(target.name.title()) == "apng";
      const bool holds_frames =
          !takes_arrays(context_.destinations.kind()) && !is_named_apng &&
          (!target.format || codec_of(*target.format).is_video || codec_of(*target.format).concatenates);
      if (picture_.frame == 0 || holds_frames) {
        targets.push_back(i);
      } else {
        picture_.full_targets.push_back(i);
      }
    }
    if (targets.empty() && context_.destinations.kind() == SinkKind::Viewing)
      picture_.conversion->needs_no_more_frames = true;
    return targets;
  }

  // A name with {width} takes a plan to find, but that needs only the picture's size, unless it has a --range.
  bool is_up_to_date_by_header(const std::vector<std::size_t>& targets) {
    if (picture_.frame > 0) return conversion_.needs_no_more_frames;
    const auto needs_only_size = [](const Target& target) {
      return target.is_skipped || (target.depends_on_size() && !target.recipe().range.given());
    };
    if (!(options_.skip_existing || options_.update) || !std::ranges::all_of(conversion_.targets, needs_only_size))
      return false;
    const Image header = encoded_.describe(decode_options(context_));
    const PixelLayout layout{header.layout().width, header.layout().height, 3};
    const Image outline{.pixels = pixels_on_demand(layout, [layout] { return make_pixels(layout); }),
                        .metadata = {.orientation = orientation_of(header.metadata)},
                        .format = header.format};
    with_context(picture_.name, [&] {
      for (const std::size_t target : targets) picture_.renditions.push_back(plan(outline, target));
    });
    if (std::ranges::all_of(picture_.renditions, &Rendition::is_skipped)) {
      picture_.conversion->needs_no_more_frames = true;
      return true;
    }
    picture_.renditions.clear();
    return false;
  }

  // Its pixels are deferred. They are seldom wanted, so a large file is not held for them, but read again.
  JpegHeader jpeg_header() const {
    JpegHeader header =
        with_context(picture_.name, [&] { return read_jpeg_header(*encoded_.file, decode_options(context_)); });
    const auto decode_again = [&call = job_.call, path = conversion_.item.name, layout = header.layout,
                               held = holds_file() ? encoded_.file : nullptr] {
      const auto file = held ? held : std::make_shared<const Bytes>(call.open(path).read_rest());
      return decode_jpeg(*file, {.max_pixels = layout.width * layout.height}).pixels;
    };
    header.image.pixels = pixels_on_demand(header.layout, decode_again);
    return header;
  }

  bool holds_file() const {
    return conversion_.may_wait || conversion_.item.member || encoded_.file->size() < 128 * kibibyte;
  }

  // Under --device auto, that is not known until the device has opened, and most pictures are better decoded meanwhile.
  bool is_known_to_be_for_cpu() const {
    constexpr std::size_t worth_waiting = 30'000'000;
    if (!job_.may_use_device()) return true;
    if (context_.is_batch && encoded_.codec->format == ImageFormat::Jpeg) return job_.on_cpu();
    const PictureSize size = size_if_readable();
    return size[0] * size[1] > worth_waiting && job_.on_cpu();
  }

  // Finding that there is no GPU is quick. So if the device is still opening after a lone picture has been decoded, it
  // is most likely a GPU.
  bool is_likely_for_device() const {
    if (!job_.may_use_device()) return false;
    return (!context_.is_batch && job_.runtime.is_opening()) || !job_.on_cpu();
  }

  Image decode() {
    if (video()) return encoded_.samples.value();
    const DecodeOptions options = decode_options(context_);
    if (encoded_.codec->strips.describe && !job_.options.verify && is_known_to_be_for_cpu()) {
      if (std::optional<Image> image = encoded_.defer(options)) {
        if (image->format == ImageFormat::Jpeg)
          report_codec(job_.log, picture_.name, "decoded", context_.device.why_device_does_not_code());
        return *std::move(image);
      }
    }
    if (encoded_.codec->format != ImageFormat::Jpeg) return encoded_.decode(options);
    const bool is_free =
        options_.codec == Coder::Auto && !context_.is_batch && job_.may_use_device() && !job_.runtime.is_served();
    std::string_view reason =
        is_free ? "that is done while the device opens" : context_.device.why_device_does_not_code();
    if (reason.empty()) {
      JpegHeader header = jpeg_header();
      reason = prepare_bitstream(header);
      if (picture_.bitstream) {
        header.note_trailer(picture_.bitstream->trailer);
        header.image.colour = with_context(picture_.name, [&] { return declared_colour_space(header.image); });
        return std::move(header.image);
      }
    }
    report_codec(job_.log, picture_.name, "decoded", reason);
    return encoded_.decode(options);
  }

  // Gives the reason if it makes none.
  std::string_view prepare_bitstream(const JpegHeader& header) {
    const std::optional<JpegScan>& scan = header.progressive ? header.progressive : header.scan;
    if (!scan) return unusual_jpeg;
    decoding_ = header.progressive ? jpeg::coefficients_footprint(*scan)
                                   : jpeg::decoding_footprint(*scan, header.scan_bytes.size());
    if (header.progressive && decoding_.largest > largest_staged) return "it is too large for the device";
    const std::string_view reason = context_.device.obstacle(scan->layout, decoding_);
    if (!reason.empty()) return reason;
    StagingArena& arena = context_.device.arena();
    picture_.bitstream = header.progressive ? jpeg::prepare_coefficients(*scan, *encoded_.file, arena)
                                            : jpeg::prepare_bitstream(*scan, header.scan_bytes, arena);
    return picture_.bitstream ? "" : jpeg::irregular.reason;
  }

  Rendition plan(Image image, std::size_t index) const {
    const Target& target = conversion_.targets[index];
    if (image.timing && !keeps_animation(target)) image = as_still(std::move(image));
    Rendition rendition{index, plan_target(std::move(image), target, conversion_.in_place[index]),
                        encode_options_for(target)};
    if (!target.depends_on_size() || picture_.frame > 0) return rendition;
    const PixelLayout& size = rendition.planned.program.output;
    const std::string name = context_.destinations.path_of(conversion_.item, target, conversion_.index,
                                                           std::to_string(size.width), std::to_string(size.height));
    rendition.is_skipped = context_.destinations.is_up_to_date(name, conversion_.item);
    if (!rendition.is_skipped && !conversion_.item.member && replaces(name, conversion_.item.name, job_.call))
      fail("one of its results would replace it; give -o another folder");
    if (!context_.inputs_at_risk.empty() && context_.inputs_at_risk.contains(Identities(job_.call).of(name)))
      fail("its result would replace {}, which is also an input", name);
    rendition.sized_name = name;
    return rendition;
  }

  image::PlannedImage plan_target(Image image, const Target& target, bool in_place) const {
    const ImageFormat format = format_for(target, image.format);
    if (format == ImageFormat::Avif && image.timing && image.timing->plays != FrameTiming::for_ever &&
        !avif_holds_loop_count()) {
      image.warnings.emplace_back("it will loop for ever, as this version of libavif writes no loop count");
      image.omissions.emplace_back("its loop count");
    }
    if (format == ImageFormat::Gif && image.timing && image.timing->delay_ms < least_gif_delay_ms)
      image.warnings.emplace_back("it will play more slowly, as GIF shows at most 50 frames a second");
    if (options_.frame && in_place && image.frames == 1) image.omissions.emplace_back("any other frames");
    const image::OutputSettings& settings = target.recipe().output;
    if (!target.format && !context_.is_batch) settings.require_honoured_by({format});
    const MetadataPolicy policy = settings.metadata.chosen().value_or(MetadataPolicy::All);
    const std::string path = conversion_.item.member ? "-" : conversion_.item.name;
    refuse_reordering_sidecar(image, path, job_.call);
    if (format == ImageFormat::Tiff && policy == MetadataPolicy::All) read_georeferencing(image, path, job_.call);
    if (!image.metadata.geotiff.empty() && policy == MetadataPolicy::All) {
      image.warnings.emplace_back("its georeferencing is left out");
      image.omissions.emplace_back("its georeferencing");
    }
    const image::PlanOptions how{format, options_.max_pixels, context_.threads_per_picture, in_place, options_.matrix};
    if (!in_place || options_.force) return image::plan_image(std::move(image), target.recipe(), how);

    image::PlannedImage planned = image::plan_image(image, target.recipe(), how);
    std::vector<std::string> losses = image::losses_of(image, planned, settings);
    if (planned.frame.changes_anything()) {
      if (const std::optional<std::string> sidecar = georeferencing_sidecar(target.name.name, job_.call))
        losses.push_back("the georeferencing in " + *sidecar);
    }
    refuse_losses(losses);
    return planned;
  }

  // Sizes that only shrink, as in 320>,640>, give a small picture the same result twice.
  void skip_repeated_sizes() {
    std::vector<Rendition> kept;
    for (Rendition& rendition : picture_.renditions) {
      const auto same =
          rendition.sized_name ? std::ranges::find(kept, rendition.sized_name, &Rendition::sized_name) : kept.end();
      if (same == kept.end()) {
        kept.push_back(std::move(rendition));
      } else if (same->planned.program.output != rendition.planned.program.output ||
                 conversion_.targets[same->target].look->preset != conversion_.targets[rendition.target].look->preset) {
        fail("two different results would both be {}; -o needs {{width}}x{{height}}, or {{preset}}",
             rendition.sized_name.value());
      }
    }
    picture_.renditions = std::move(kept);
  }

  void use_cpu() {
    render_on_cpu(context_, encoded_, picture_);
    for (const Rendition& rendition : picture_.renditions) {
      if (!rendition.is_skipped && rendition.planned.result.format == ImageFormat::Jpeg)
        report_encoder(context_, picture_, rendition, context_.device.why_device_does_not_code());
    }
  }

  void prepare_for_device() {
    bool needs_decoding = false;
    for (Rendition& rendition : picture_.renditions) {
      if (!rendition.needs_rendering()) continue;
      picture_.is_for_device = true;
      needs_decoding |= !rendition.planned.source.is_on_host();
      choose_encoder(context_, picture_, rendition);
    }
    if (video() && needs_decoding) choose_yuv_decoder(*video());
    if (picture_.bitstream && !needs_decoding) {
      picture_.bitstream.reset();
      report_codec(job_.log, picture_.name, "decoded", "its samples are converted on the host");
    }
    context_.device.reserve_for(picture_, picture_.bitstream || picture_.planes ? decoding_ : jpeg::Footprint());
    context_.device.prefetch_codecs(picture_);
  }

  void choose_yuv_decoder(const YuvFrame& frame) {
    if (context_.device.converts(frame.format)) {
      picture_.planes = frame;
      decoding_ = {frame.format.bytes(), frame.format.bytes()};
      return;
    }
    const Array pixels = encoded_.samples.value().pixels.to_host();
    for (Rendition& rendition : picture_.renditions) {
      if (!rendition.planned.source.is_on_host()) rendition.planned.source = pixels;
    }
  }

  // The frames of a stream keep one pixel format, since its reader may assume that of the first.
  EncodeOptions encode_options_for(const Target& target) const {
    EncodeOptions options = target.recipe().output.encode_options(context_.threads_per_picture);
    const bool is_alone =
        picture_.frame == 0 && (picture_.is_last || (conversion_.may_wait && target.name.name != "-"));
    options.finds_palette &= is_alone;
    return options;
  }

  const StageContext& context_;
  const ImgprocOptions& options_;
  Job& job_;
  Picture& picture_;
  const Conversion& conversion_;
  EncodedImage encoded_;
  jpeg::Footprint decoding_;
};

}  // namespace

DecodeOptions decode_options(const StageContext& context) {
  // No decoder on the host waits for the device to open.
  const auto allocate = [&device = context.device](DType dtype, Shape shape) {
    const std::size_t bytes = checked_product(element_count(shape), size_of(dtype));
    StagingArena* arena = bytes <= largest_staged ? device.arena_if_ready() : nullptr;
    return arena ? Array(dtype, std::move(shape), arena->allocate(bytes)) : Array(dtype, std::move(shape));
  };
  const std::optional<std::size_t> frame = context.options.frame;
  return {context.options.max_pixels,
          allocate,
          context.threads_per_picture,
          frame ? std::optional(*frame - 1) : std::nullopt,
          false,
          context.options.matrix};
}

void plan_picture(const StageContext& context, Picture& picture) {
  if (picture.encoded && !picture.failure) attempt(picture, [&] { PicturePlanner(context, picture).run(); });
  picture.history.reset();  // The next frame may be waiting for it.
  if (picture.failure) picture.is_for_device = false;
}

}  // namespace gpuc::imgproc

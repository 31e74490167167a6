#include "pipeline/device_stage.hpp"

#include "base/parallel.hpp"
#include "image/batch_renderer.hpp"
#include "image/device_renderer.hpp"
#include "image/device_yuv.hpp"
#include "io/codecs/palette.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encoder.hpp"
#include "pipeline/adapt_stage.hpp"

namespace gpuc::imgproc {
namespace {

class DeviceBatch {
 public:
  DeviceBatch(const StageContext& context, std::span<const PicturePointer> pictures)
      : context_(context), gpu_(context.job.gpu()), pictures_(pictures) {}

  void run() {
    std::vector<std::optional<Array>> decoded = decode();
    convert_video(decoded);
    std::vector<AdaptiveJob> adaptive;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      if (pictures_[i]->failure) continue;
      for (Rendition& rendition : pictures_[i]->renditions) {
        if (!rendition.needs_rendering()) continue;
        Array& source = rendition.planned.source;
        jobs_.push_back({&rendition, source.is_on_host() ? source : decoded[i].value()});
        if (!rendition.planned.program.adaptive.empty())
          adaptive.push_back({&rendition.planned.program, jobs_.back().source});
        if (!context_.job.options.verify) source = {};
      }
    }
    adapt_after_decoding(context_, adaptive);
    const ProfiledStage stage(context_.job.profiler(), "render");
    if (pictures_[0]->needs_tiles) {
      render_in_tiles();
    } else {
      render_together();
    }
  }

 private:
  struct RenderJob {
    Rendition* rendition;
    Array source;
  };

  // Gives the pixels of each picture that has a bitstream, and has not failed.
  std::vector<std::optional<Array>> decode() const {
    std::vector<std::size_t> owners;
    std::vector<jpeg::Bitstream> bitstreams;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      if (std::optional<jpeg::Bitstream> bitstream = std::exchange(pictures_[i]->bitstream, std::nullopt)) {
        owners.push_back(i);
        bitstreams.push_back(*std::move(bitstream));
      }
    }
    std::vector<std::optional<Array>> decoded(pictures_.size());
    if (owners.empty()) return decoded;
    const ProfiledStage stage(context_.job.profiler(), "decode");
    const auto outcomes =
        jpeg::decode(gpu_, bitstreams, {.persists = context_.options.codec == Coder::Gpu, .stop = context_.stop});
    std::vector<std::size_t> declined;
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const auto* refusal = std::get_if<jpeg::Declined>(&outcomes[i]);
      report_codec(context_.job.log, pictures_[owners[i]]->name, "decoded", refusal ? refusal->reason : "");
      if (refusal) declined.push_back(owners[i]);
      if (!refusal) decoded[owners[i]] = std::get<Array>(outcomes[i]);
    }
    parallel_for(declined.size(), context_.threads, [&](std::size_t i) {
      Picture& picture = *pictures_[declined[i]];
      const auto is_deferred = [](const Rendition& rendition) { return !rendition.planned.source.is_on_host(); };
      const Array& deferred = std::ranges::find_if(picture.renditions, is_deferred)->planned.source;
      attempt(picture, [&] { decoded[declined[i]] = with_context(picture.name, [&] { return deferred.to_host(); }); });
    });
    return decoded;
  }

  void convert_video(std::vector<std::optional<Array>>& decoded) const {
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      const std::optional<YuvFrame> frame = std::exchange(pictures_[i]->planes, std::nullopt);
      if (!frame) continue;
      Batch batch = gpu_.batch();
      const Tensor planes = upload_all(gpu_, batch, std::array{in_staging(frame->planes.value())})[0];
      decoded[i] = Array(image::add_yuv_to_rgb(gpu_, batch, frame->format, planes));
      batch.submit();
    }
  }

  Staging in_staging(const Array& array) const {
    if (const Staging* own = array.staging()) return *own;
    Staging copy = context_.device.arena().allocate(array.size_bytes());
    array.read(0, copy.bytes());
    return copy;
  }

  void render_in_tiles() const {
    const image::DeviceRenderer renderer(gpu_, context_.device.limits().render_bytes);
    for (const auto& [rendition, source] : jobs_) {
      const Array& pixels =
          rendition->pixels.emplace(renderer.render(rendition->planned.program, source, context_.stop));
      if (rendition->preamble)
        rendition->scan =
            jpeg::encode(gpu_, std::array{jpeg::Picture{&rendition->preamble->scan, pixels.to_device(gpu_),
                                                        rendition->encoding.optimize}})[0];
    }
  }

  void render_together() {
    if (jobs_.empty()) return;
    Batch batch = gpu_.batch();
    const std::vector<Tensor> sources = upload_sources(batch);
    std::vector<image::Tile> tiles;
    tiles.reserve(jobs_.size());
    for (std::size_t i = 0; i < jobs_.size(); ++i)
      tiles.push_back(image::Tile::whole(jobs_[i].rendition->planned.program, sources[i]));
    const std::vector<Tensor> results = image::add_tiles(gpu_, batch, tiles);

    std::vector<Tensor> wanted;
    std::vector<jpeg::Picture> to_encode;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      Rendition& rendition = *jobs_[i].rendition;
      if (rendition.needs_pixels) wanted.push_back(results[i]);
      if (context_.keeps_results_on_device) rendition.pixels = Array(results[i]);
      if (rendition.is_yuv_for_device) add_planes(batch, results[i], rendition.planned.result.yuv.value());
      if (rendition.preamble) to_encode.push_back({&rendition.preamble->scan, results[i], rendition.encoding.optimize});
    }
    const std::vector<Staging> pixels = download_all(gpu_, batch, wanted);
    const Event rendered = batch.submit();
    const std::vector<Staging> scans = jpeg::encode(gpu_, to_encode);
    rendered.wait();

    auto next_pixels = pixels.begin();
    auto next_scan = scans.begin();
    for (const auto& [rendition, source] : jobs_) {
      const PixelLayout& layout = rendition->planned.program.output;
      if (rendition->needs_pixels)
        rendition->pixels = Array(dtype_of(layout.depth), pixel_shape(layout), *next_pixels++);
      if (rendition->preamble) rendition->scan = *next_scan++;
    }
    encode_pngs(results);
  }

  // They can be read once the batch has run.
  void add_planes(Batch& batch, const Tensor& pixels, YuvFrame& frame) const {
    const Tensor planes = image::add_rgb_to_yuv(gpu_, batch, frame.format, pixels);
    frame.planes = Array(frame.format.dtype(), {frame.format.samples()}, download_all(gpu_, batch, {&planes, 1})[0]);
  }

  // The host gets the pixels of those that have strips left for it, or that may fit in a palette.
  void encode_pngs(std::span<const Tensor> results) const {
    std::vector<Rendition*> owners;
    std::vector<png::Picture> pictures;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      if (!jobs_[i].rendition->is_png_for_device) continue;
      owners.push_back(jobs_[i].rendition);
      pictures.push_back({owners.back()->planned.program.output, results[i]});
    }
    if (owners.empty()) return;
    Batch sampling = gpu_.batch();
    std::vector<std::optional<Staging>> samples;
    samples.reserve(owners.size());
    for (std::size_t i = 0; i < owners.size(); ++i)
      samples.push_back(sample_colours(sampling, *owners[i], pictures[i]));
    const Event sampled = sampling.submit();
    std::vector<png::Strips> encoded = png::encode(gpu_, pictures);
    sampled.wait();

    std::optional<Batch> downloads;
    for (std::size_t i = 0; i < owners.size(); ++i) {
      Rendition& rendition = *owners[i];
      rendition.strips = std::move(encoded[i]);
      const auto& [layout, pixels] = pictures[i];
      const bool has_few_colours =
          samples[i] && ColourIndex(max_palette_size).add(samples[i].value().bytes(), layout.channels);
      const bool is_whole = std::ranges::all_of(rendition.strips, &std::optional<PngStrip>::has_value);
      if (rendition.pixels || (is_whole && !has_few_colours)) continue;
      const Staging staging = context_.device.arena().allocate(layout.bytes());
      if (!downloads) downloads = gpu_.batch();
      downloads->download(pixels, staging);
      rendition.pixels = Array(dtype_of(layout.depth), pixel_shape(layout), staging);
    }
    if (downloads) downloads->submit().wait();
  }

  // Fetches enough of a picture to show that a photograph has too many colours for a palette.
  std::optional<Staging> sample_colours(Batch& batch, const Rendition& rendition, const png::Picture& picture) const {
    constexpr std::size_t runs = 2;
    constexpr std::size_t longest_run = 4096;
    const PixelLayout& layout = picture.layout;
    if (rendition.pixels || !may_find_palette(layout, rendition.encoding)) return std::nullopt;
    const std::size_t spacing = layout.width * layout.height / (runs + 1);
    const std::size_t run = std::min(spacing, longest_run) * layout.channels;
    Staging sample = context_.device.arena().allocate(runs * run);
    for (std::size_t i = 0; i < runs; ++i)
      batch.download(picture.pixels.slice((i + 1) * spacing * layout.channels, run), sample.slice(i * run, run));
    return sample;
  }

  // Gives each job's source on the device. Renditions that share one get the same tensor.
  std::vector<Tensor> upload_sources(Batch& batch) const {
    constexpr std::size_t worth_streaming = 8 * mebibyte;
    const auto repeats_last = [&](std::size_t i) {
      const Array& source = jobs_[i].source;
      return i > 0 && source.is_on_host() && jobs_[i - 1].source.is_on_host() &&
             source.bytes().data() == jobs_[i - 1].source.bytes().data();
    };
    const auto goes_together = [](const Array& source) {
      return source.staging() || (source.is_on_host() && source.size_bytes() < worth_streaming);
    };
    std::vector<Staging> staged;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const Array& source = jobs_[i].source;
      if (!repeats_last(i) && goes_together(source)) staged.push_back(in_staging(source));
    }
    const std::vector<Tensor> uploaded = upload_all(gpu_, batch, staged);

    std::vector<Tensor> sources;
    sources.reserve(jobs_.size());
    for (auto next = uploaded.begin(); const auto& [rendition, source] : jobs_) {
      if (repeats_last(sources.size())) {
        sources.push_back(sources.back());
      } else {
        sources.push_back(goes_together(source) ? *next++ : source.to_device(gpu_));
      }
    }
    return sources;
  }

  const StageContext& context_;
  Context gpu_;
  std::span<const PicturePointer> pictures_;
  std::vector<RenderJob> jobs_;
};

}  // namespace

// What is left to fail is the device's memory, and that concerns them all.
void process_batch(const StageContext& context, std::span<const PicturePointer> pictures) try {
  DeviceBatch(context, pictures).run();
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Job) throw;
  for (const PicturePointer& picture : pictures) {
    if (!picture->failure) attempt(*picture, [&] { with_context(picture->name, [&] { fail("{}", error.what()); }); });
  }
}

}  // namespace gpuc::imgproc

#include "runtime/array_sink.hpp"

#include "array/element.hpp"
#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/temporary.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/tiff_writer.hpp"
#include "io/sidecars.hpp"
#include "runtime/picture_output.hpp"
#include "runtime/replacement.hpp"

namespace gpuc {
namespace {

class ArrayFileSink final : public ArraySink {
 public:
  ArrayFileSink(Output& output, ArrayFormat format, const ArrayInfo& info, const ArrayLabels& labels)
      : output_(output), writer_(output, format, info.dtype, info.shape, labels) {}

  void append(ByteView elements, ByteView /*valid*/) override { writer_.append(elements); }
  void commit() override { output_.commit(); }

 private:
  Output& output_;
  ArrayWriter writer_;
};

class TextSink final : public ArraySink {
 public:
  explicit TextSink(Output& output) : output_(output) {}

  void append(ByteView text, ByteView /*valid*/) override { output_.write(text); }
  void commit() override { output_.commit(); }

 private:
  Output& output_;
};

class PlainTiffSink final : public ArraySink {
 public:
  PlainTiffSink(Output& output, const ArrayInfo& info)
      : output_(output), writer_(TiffDescription::of(info), output.can_seek() ? &output : nullptr) {}

  void append(ByteView elements, ByteView /*valid*/) override { writer_.append(elements); }

  void commit() override {
    output_.write(writer_.finish());
    output_.commit();
  }

 private:
  Output& output_;
  TiffWriter writer_;
};

// GDAL writes the output's own draft if it can. For a stream, or a file that is to be repacked, it writes a temporary
// one.
class GeoTiffSink final : public ArraySink {
 public:
  GeoTiffSink(Output& output, const ArrayInfo& info, bool has_mask, const gdal::TiffPacking& packing, Job& job)
      : output_(output),
        job_(job),
        dtype_(info.dtype),
        packing_(packing),
        file_(writes_draft() ? Descriptor::borrow(output.draft().get()) : temporary_file(job.call.temporary_folder())),
        writer_(file_, info, has_mask) {}

  void append(ByteView elements, ByteView valid) override { writer_.append(elements, valid); }

  void commit() override {
    const std::optional<std::string> sidecar_text = writer_.finish();
    if (sidecar_text && !output_.can_seek())
      fail("its coordinate system needs a sidecar file, so it cannot go to a stream");
    if (!writes_draft()) {
      Input written = packing_.is_plain() ? Input::open(file_.path(), output_.name()) : repacked();
      while (!written.at_end()) output_.write(written.read(written.peek(mebibyte).size()));
    }
    if (!output_.can_seek()) return;
    throw_if_cancelled(job_.call.stop);
    std::optional<Output> sidecar;
    if (sidecar_text) sidecar.emplace(job_.call.create(output_.target().string() + ".aux.xml")).write(*sidecar_text);
    output_.commit();
    remove_stale_sidecars(output_.target());
    if (sidecar) sidecar->commit();
  }

  bool leaves_sidecars() const override { return false; }

 private:
  bool writes_draft() const { return output_.can_seek() && packing_.is_plain(); }

  // The folder is gone before the output is written, so a signal then leaves nothing behind.
  Input repacked() const {
    const TemporaryFolder folder(job_.call.temporary_folder());
    gdal::repack_tiff(file_, dtype_, folder.path() / "packed.tif", packing_);
    return Input::open(folder.path() / "packed.tif", output_.name());
  }

  Output& output_;
  Job& job_;
  DType dtype_;
  gdal::TiffPacking packing_;
  gdal::Location file_;
  gdal::GeoTiffWriter writer_;
};

class PictureSink final : public ArraySink {
 public:
  PictureSink(Output& output, ImageFormat format, DType dtype, const PixelLayout& layout, bool may_clip, Job& job)
      : output_(output), format_(format), dtype_(dtype), pixels_(make_pixels(layout)), may_clip_(may_clip), job_(job) {}

  void append(ByteView elements, ByteView /*valid*/) override {
    with_samples(pixels_, [&]<class Sample>(std::span<Sample> samples) {
      if (dtype_ == dtype_of<Sample>()) {
        std::ranges::copy(view_as<Sample>(elements), samples.subspan(filled_).begin());
      } else {
        with_element(dtype_,
                     [&]<class Element>(Element) { fit(view_as<Element>(elements), samples.subspan(filled_)); });
      }
    });
    filled_ += elements.size() / size_of(dtype_);
  }

  void commit() override {
    if (clipped_ > 0 && !may_clip_) refuse_losses({fmt::format("{} values that do not fit the picture", clipped_)});
    write_picture(output_, std::move(pixels_), format_);
    if (clipped_ > 0) {
      job_.log.notice(fmt::format("{}: {} values were clipped to fit the picture; .npy or .tif would hold them",
                                  output_.name(), clipped_));
    }
    output_.commit();
  }

 private:
  template <class Element, class Sample>
  void fit(std::span<const Element> elements, std::span<Sample> samples) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      auto value = static_cast<double>(number_of(elements[i]));
      if constexpr (std::integral<Sample>) {
        const double whole = std::nearbyint(value);
        value = whole > 0 ? std::min<double>(whole, std::numeric_limits<Sample>::max()) : 0;
        clipped_ += value != whole ? 1 : 0;
      }
      samples[i] = static_cast<Sample>(value);
    }
  }

  Output& output_;
  ImageFormat format_;
  DType dtype_;
  Array pixels_;
  bool may_clip_;
  Job& job_;
  std::size_t filled_ = 0;
  std::size_t clipped_ = 0;
};

// On the server's own device, whichever does the work.
class BufferSink final : public ArraySink {
 public:
  BufferSink(std::string name, ArrayInfo info, bool has_mask, Job& job)
      : name_(std::move(name)),
        info_(std::move(info)),
        job_(job),
        gpu_(job.runtime.gpu()),
        room_(gpu_.tensor(info_.dtype, {round_up(element_count(info_.shape), 4)})) {
    if (has_mask) mask_ = gpu_.tensor(DType::U8, info_.shape);
  }

  void append(ByteView elements, ByteView valid) override {
    const std::size_t count = elements.size() / size_of(info_.dtype);
    room_.slice(filled_, count).write(elements);
    if (mask_) mask_->slice(filled_, count).write(valid);
    filled_ += count;
  }

  void commit() override {
    const Tensor tensor = room_.slice(0, element_count(info_.shape)).as(info_.dtype, info_.shape);
    ArrayInfo kept{.nodata = info_.nodata, .geo = info_.geo};
    if (mask_) kept.mask = Array(*mask_);
    job_.buffers().put(gpu_, name_, AnnotatedArray(Array(tensor), kept));
  }

  const Tensor* room() const override { return &room_; }

 private:
  std::string name_;
  ArrayInfo info_;
  Job& job_;
  Context gpu_;
  Tensor room_;
  std::optional<Tensor> mask_;
  std::size_t filled_ = 0;
};

}  // namespace

std::unique_ptr<ArraySink> array_file_sink(Output& output, ArrayFormat format, const ArrayInfo& info,
                                           const ArrayLabels& labels) {
  return std::make_unique<ArrayFileSink>(output, format, info, labels);
}

std::unique_ptr<ArraySink> text_sink(Output& output) { return std::make_unique<TextSink>(output); }

std::unique_ptr<ArraySink> tiff_sink(Output& output, const ArrayInfo& info, bool has_mask,
                                     const gdal::TiffPacking& packing, Job& job) {
  if (info.geo.empty() && !info.nodata && !has_mask && packing.is_plain())
    return std::make_unique<PlainTiffSink>(output, info);
  return std::make_unique<GeoTiffSink>(output, info, has_mask, packing, job);
}

std::unique_ptr<ArraySink> picture_sink(Output& output, ImageFormat format, const ArrayInfo& info, PictureFit fit,
                                        Job& job) {
  const Shape& shape = info.shape;
  if ((shape.size() != 2 && (shape.size() != 3 || shape[2] > 4)) || element_count(shape) == 0)
    fail("a picture is height x width, or that x 1 to 4 channels, and the result is {}", format_shape(shape));
  if (info.colours == BandColours::Reordered)
    fail("a picture is red, green and blue, and the input has them in another order; choose them, as in FILE:3,2,1");
  const bool holds_floats = format == ImageFormat::Hdr || format == ImageFormat::Pfm;
  const Depth integer_depth = fit.is_deep || info.dtype == DType::U16 ? Depth::U16 : Depth::U8;
  const Depth depth = holds_floats ? Depth::F32 : integer_depth;
  const PixelLayout layout{shape[1], shape[0], info.bands(), depth};
  fit_layout(layout, format);
  return std::make_unique<PictureSink>(output, format, info.dtype, layout, fit.may_clip, job);
}

std::unique_ptr<ArraySink> buffer_sink(const std::string& name, const ArrayInfo& info, bool has_mask, Job& job) {
  return std::make_unique<BufferSink>(name, info, has_mask, job);
}

}  // namespace gpuc

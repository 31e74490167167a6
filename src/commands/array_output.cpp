#include "commands/array_output.hpp"

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "calc/resident.hpp"
#include "formats/element.hpp"
#include "formats/image/formats.hpp"
#include "formats/image/reader.hpp"

namespace gpuc {
namespace {

std::optional<DataFormat> format_named(std::string_view name) {
  if (const auto format = value_named(array_formats, name)) return *format;
  if (const auto format = value_named(image_formats, name); format && traits_of(*format).encode) return *format;
  return std::nullopt;
}

std::optional<Output> create(const std::string& path, const DataFormat& format, const Job& job) {
  if (buffer_name(path)) {
    blaming(path, [&] { job.buffers(); });
    return std::nullopt;
  }
  job.keep_stdout_for_one(path);
  const bool is_text = std::holds_alternative<ArrayFormat>(format) && format != DataFormat(ArrayFormat::Npy);
  return is_text ? job.call.create(path) : job.call.create_binary(path);
}

// Gives how many did not fit.
template <class Sample>
std::size_t to_samples(ByteView elements, DType dtype, std::span<Sample> samples) {
  return with_element(dtype, [&]<class Element>(Element) {
    std::size_t clipped = 0;
    auto sample = samples.begin();
    for (const Element element : view_as<Element>(elements)) {
      auto value = static_cast<double>(number_of(element));
      if constexpr (std::integral<Sample>) {
        const double whole = std::nearbyint(value);
        value = whole > 0 ? std::min<double>(whole, std::numeric_limits<Sample>::max()) : 0;
        clipped += value != whole ? 1 : 0;
      }
      *sample++ = static_cast<Sample>(value);
    }
    return clipped;
  });
}

}  // namespace

DataFormat parse_data_format(std::string_view name) {
  const std::optional<DataFormat> format = format_named(lower_case(name));
  if (!format) fail_usage("expected npy, csv, tsv, or a picture's format such as png, not '{}'", name);
  return *format;
}

DataFormat data_format_of(const std::string& path) {
  const std::string extension = extension_of(path);
  const std::optional<DataFormat> format = format_named(extension.empty() ? "csv" : extension);
  if (!format)
    fail_usage("{}: unknown format '{}'; use npy, csv, tsv, a picture's such as png, or --format", path, extension);
  return *format;
}

DType parse_stored_dtype(std::string_view name) {
  const DType dtype = dtype_named(lower_case(name)).value_or(DType::BF16);  // Which no file holds.
  if (dtype == DType::BF16) fail_usage("expected f16, f32, f64, bool, or i or u with 8, 16, 32 or 64, not '{}'", name);
  return dtype;
}

std::vector<std::string> data_format_names() {
  std::vector<std::string> names = names_in(array_formats);
  for (const auto& [name, format] : image_formats) {
    if (format_named(name) == DataFormat(format)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> stored_dtype_names() {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(DType::F64); ++i) {
    if (const auto dtype = static_cast<DType>(i); dtype != DType::BF16) names.emplace_back(name_of(dtype));
  }
  return names;
}

ArrayOutput::ArrayOutput(const std::string& path, std::optional<DataFormat> format, Job& job)
    : job_(job),
      format_(format ? *format : data_format_of(path)),
      buffer_(buffer_name(path)),
      output_(create(path, format_, job)) {}

void ArrayOutput::begin(const RasterInfo& info, bool deep) {
  info_ = info;
  const Shape& shape = info.shape;
  if (buffer_) {
    room_ =
        blaming("@" + *buffer_, [&] { return job_.gpu().tensor(info_.dtype, {round_up(element_count(shape), 4)}); });
    return;
  }
  blaming(output_->name(), [&] {
    if (const auto* format = std::get_if<ArrayFormat>(&format_)) {
      array_.emplace(*output_, *format, info.dtype, shape, headings_);
    } else if (format_ == DataFormat(ImageFormat::Tiff)) {
      tiff_.emplace(*output_, info);
    } else {
      if ((shape.size() != 2 && (shape.size() != 3 || shape[2] > 4)) || element_count(shape) == 0)
        fail("a picture is height x width, or that x 1 to 4 channels, and the result is {}", format_shape(shape));
      const Depth depth = format_ == DataFormat(ImageFormat::Hdr) ? Depth::F32
                          : deep || info.dtype == DType::U16      ? Depth::U16
                                                                  : Depth::U8;
      const PixelLayout layout{shape[1], shape[0], shape.size() == 3 ? shape[2] : 1, depth};
      fit_layout(layout, std::get<ImageFormat>(format_));
      picture_ = Pixels(layout);
    }
  });
}

void ArrayOutput::append(ByteView elements) {
  const ProfiledStage stage(job_.profiler(), "write");
  const std::size_t count = elements.size() / size_of(info_.dtype);
  const std::size_t first = std::exchange(filled_, filled_ + count);
  if (room_) return room_->slice(first, count).write(elements);
  if (array_) return array_->append(elements);
  if (tiff_) return blaming(output_->name(), [&] { tiff_->append(elements); });
  const MutableBytes room = picture_.bytes().subspan(first * picture_.layout.sample_bytes());
  if (info_.dtype == dtype_of(picture_.layout.depth)) {
    std::ranges::copy(elements, room.begin());
  } else {
    clipped_ += picture_.layout.depth == Depth::U8 ? to_samples(elements, info_.dtype, room)
                : picture_.layout.depth == Depth::U16
                    ? to_samples(elements, info_.dtype, mutable_view_as<std::uint16_t>(room))
                    : to_samples(elements, info_.dtype, mutable_view_as<float>(room));
  }
}

void ArrayOutput::write(const Raster& raster, bool deep) {
  constexpr std::size_t piece = 2 * mebibyte;
  begin(raster.info(), deep);
  const std::size_t count = element_count(info_.shape);
  if (const Tensor* resident = calc::tensor_in(raster); resident && room_)
    return job_.gpu().batch().copy(*resident, room_->slice(0, count)).submit().wait();
  parallel_in_order(ceil_div(count, piece), std::min<std::size_t>(available_threads(), 4), [&](std::size_t index) {
    throw_if_cancelled(job_.call.stop);
    const auto elements = std::make_shared<Array>(info_.dtype, Shape{std::min(piece, count - index * piece)});
    raster.read(index * piece, elements->bytes());
    return [this, elements] { append(elements->bytes()); };
  });
}

void ArrayOutput::commit() {
  if (room_) {
    throw_if_cancelled(job_.call.stop);
    const Tensor tensor = room_->slice(0, element_count(info_.shape)).as(info_.dtype, info_.shape);
    return job_.buffers().put(job_.gpu(), *buffer_, calc::ResidentRaster(tensor, info_.nodata, info_.geo));
  }
  const ProfiledStage stage(job_.profiler(), "write");
  if (tiff_) blaming(output_->name(), [&] { tiff_->finish(); });
  if (picture_.store) write_picture(*output_, std::move(picture_), std::get<ImageFormat>(format_));
  if (clipped_ > 0)
    job_.log.notice(fmt::format("{}: {} values were clipped to fit the picture; .npy or .tif would hold them",
                                output_->name(), clipped_));
  throw_if_cancelled(job_.call.stop);
  output_->commit();
}

}  // namespace gpuc

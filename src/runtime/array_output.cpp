#include "runtime/array_output.hpp"

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "base/cancellation.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/container.hpp"
#include "io/npy.hpp"
#include "io/selection.hpp"
#include "io/sidecars.hpp"
#include "runtime/replacement.hpp"

namespace gpuc {
namespace {

std::optional<Output> create(const std::string& path, const DataFormat& format, const Job& job) {
  if (buffer_name(path)) {
    with_context(path, [&] { job.buffers(); });
    return std::nullopt;
  }
  job.keep_stdout_for_one(path);
  const auto* array_format = std::get_if<ArrayFormat>(&format);
  return array_format && is_text(*array_format) ? job.call.create(path) : job.call.create_binary(path);
}

// In a .npz file the name is a zip member's, which another program may unpack as a path.
void check_array_name(const std::string& name, const std::string& path) {
  if (name.empty()) fail_usage("{}: the array's name is empty", path);
  if (!std::ranges::all_of(characters_of(name), [](const Character& one) { return one.code.has_value(); }))
    fail_usage("{}: the array's name is not UTF-8", path);
  if (name.starts_with('/') || std::ranges::count(split(name, '/'), "..") > 0)
    fail_usage("{}: an array's name cannot start with / or have .. as a part", path);
}

// A value that has data is the marker.
struct MarkerCollision : std::exception {};

}  // namespace

ArrayOutput::ArrayOutput(const std::string& path, std::optional<DataFormat> format, Job& job)
    : job_(job),
      path_(split_output(path).file),
      format_(format ? *format : data_format_of(path)),
      buffer_(buffer_name(path)),
      output_(create(path_, format_, job)),
      name_(output_ ? output_->name() : path) {
  const std::optional<std::string> array_name = split_output(path).part;
  if (array_name) check_array_name(*array_name, path);
  names_array_ = array_name.has_value();
  if (array_name) labels_.name = *array_name;
}

// FILE:NAME reads as if it added an array to the file, so the others are not dropped unasked.
void ArrayOutput::require_no_other_arrays() const {
  std::error_code ignored;
  if (!names_array_ || force_ || !std::filesystem::is_regular_file(job_.call.resolve(path_), ignored)) return;
  Input existing = job_.call.open(path_);
  const std::optional<ContainerFormat> format = existing.at_end() ? std::nullopt : container_format_of(existing);
  if (!format) return;
  visit_container(std::move(existing), *format, [&](const ContainedArray& entry, const auto& /*open*/) {
    if (entry.name != labels_.name)
      refuse_losses({fmt::format("its array '{}', as a file is written whole", entry.name)});
  });
}

std::optional<char> ArrayOutput::text_separator() const {
  const auto* format = std::get_if<ArrayFormat>(&format_);
  return !buffer_ && format && is_delimited(*format) ? std::optional(separator_of(*format)) : std::nullopt;
}

void ArrayOutput::begin_text(std::string_view heading) {
  if (replaced_ && !force_) with_context(name_, [&] { refuse_losses(replaced_->omissions); });
  sink_ = text_sink(*output_);
  append(bytes_of(heading));
}

void ArrayOutput::protect(std::span<const ArrayInput> inputs, bool force) {
  force_ = force;
  replaced_.reset();
  for (const ArrayInput& input : inputs) {
    const auto is_replaced = [&](const std::filesystem::path& source) { return replaces(path_, source, job_.call); };
    if (output_ && !force && std::ranges::any_of(input.sources, is_replaced))
      with_context(name_, [&] { refuse_losses({fmt::format("whatever of it {} does not show", input.path)}); });
  }
  for (const ArrayInput& input : inputs) {
    if (!replaces(path_, input.path, job_.call)) continue;
    if (!replaced_) replaced_ = input;
    // The same file may be an input twice, in different roles.
    for (const std::string& omission : input.omissions) {
      if (std::ranges::count(replaced_->omissions, omission) == 0) replaced_->omissions.push_back(omission);
    }
    if (output_) output_->make_durable();
  }
}

void ArrayOutput::begin(ArrayInfo info, const GapEncoding& encoding) {
  info.nodata = encoding.marker;
  const auto* array_format = std::get_if<ArrayFormat>(&format_);
  sink_ = with_context(name_, [&] {
    const auto format = array_format ? std::optional(*array_format) : std::nullopt;
    require_no_other_arrays();
    const bool must_keep_all = replaced_ && !force_;
    if (must_keep_all) refuse_losses(losses_of(*replaced_, info, format));
    if (buffer_) return buffer_sink(*buffer_, info, encoding.has_mask, job_);
    if (replaced_ && keeps_headings(*replaced_, info.shape, format)) output_->write(replaced_->table->preamble);
    if (format) return array_file_sink(*output_, *format, info, labels_);
    if (is_described()) return tiff_sink(*output_, info, encoding.has_mask, packing_, job_);
    return picture_sink(*output_, std::get<ImageFormat>(format_), info, {is_deep_, !must_keep_all}, job_);
  });
}

std::optional<Array> ArrayOutput::begin_in_place(const ArrayInfo& info) {
  constexpr std::size_t worth_mapping = 16 * mebibyte;
  const std::size_t size = element_count(info.shape) * size_of(info.dtype);
  if (format_ != DataFormat(ArrayFormat::Npy) || size < worth_mapping || !output_ || replaced_ ||
      !output_->is_in_memory_with_room(size))
    return std::nullopt;
  const std::size_t start = npy_preamble(info.dtype, info.shape).size();
  // More would slow a device that is opening meanwhile.
  const std::size_t threads = std::min<std::size_t>(available_threads(), 4);
  output_->resize(start + size);
  std::optional<HostBuffer> elements = HostBuffer::map_for_writing(output_->draft().get(), start, size, threads);
  if (!elements) return std::nullopt;
  begin(info);
  return Array(info.dtype, info.shape, *std::move(elements));
}

void ArrayOutput::append(ByteView elements, ByteView valid) {
  const ProfiledStage stage(job_.profiler(), "write");
  with_context(name_, [&] { sink_->append(elements, valid); });
}

void ArrayOutput::write_encoded(const ArrayInfo& info, const GapEncoding& encoding,
                                const std::function<void(const Append&)>& produce) {
  std::size_t unmarked = 0;
  begin(info, encoding);
  produce([&](MutableBytes elements, ByteView valid) {
    if (encoding.marker && !mark_gaps(elements, info.dtype, valid, *encoding.marker)) throw MarkerCollision();
    if (!encoding.marker && !encoding.has_mask) {
      mark_gaps(elements, info.dtype, valid, 0);
      unmarked += narrow<std::size_t>(std::ranges::count(valid, 0));
      if (unmarked > 0 && !is_picture()) {
        fail("{}: some cells have no data, and {} has no NaN; use a float type, a TIFF, or calc's --result-nodata",
             name_, name_of(info.dtype));
      }
    }
    append(elements, valid);
  });
  if (unmarked > 0) job_.log.notice(fmt::format("{}: {} values have no data, and are black", name_, unmarked));
}

void ArrayOutput::write_with_gaps(const ArrayInfo& info, const Marker& marker,
                                  const std::function<void(const Append&)>& produce) {
  const GapEncoding safe = is_picture() ? GapEncoding() : GapEncoding::safe(info.dtype, is_described());
  const GapEncoding preferred = is_picture() && marker.origin != Marker::Origin::ResultOption
                                    ? safe
                                    : GapEncoding::preferred(marker, info.dtype, is_described());
  try {
    return write_encoded(info, preferred, produce);
  } catch (const MarkerCollision&) {
    const bool can_start_over = is_described() || output_->can_seek();
    if (marker.origin == Marker::Origin::ResultOption || !can_start_over || (!safe.marker && !safe.has_mask)) {
      fail("a result is {}, which also stands for no data; choose another value with --result-nodata",
           preferred.marker.value_or(0));
    }
  }
  job_.log.detail(fmt::format("{}: a result is {}, so gaps are shown by {}", name_, preferred.marker.value_or(0),
                              safe.has_mask ? "a mask" : "NaN"));
  sink_.reset();
  if (output_ && output_->can_seek()) output_->start_over();
  write_encoded(info, safe, produce);
}

void ArrayOutput::for_each_piece(const AnnotatedArray& array, DType dtype, const Append& take) {
  constexpr std::size_t piece = 2 * mebibyte;
  const ArrayInfo& info = array.info();
  const std::size_t count = element_count(info.shape);
  parallel_in_order(ceil_div(count, piece), std::min<std::size_t>(available_threads(), 4), [&](std::size_t index) {
    throw_if_cancelled(job_.call.stop);
    const auto elements = std::make_shared<Array>(info.dtype, Shape{std::min(piece, count - index * piece)});
    array.values().read(index * piece, elements->bytes());
    const Bytes valid = info.may_have_gaps() ? find_gaps(info, index * piece, elements->bytes()) : Bytes();
    if (dtype != info.dtype) {
      mark_gaps(elements->bytes(), info.dtype, valid, 0);
      *elements = with_context(name_, [&] { return convert(std::move(*elements), dtype); });
    }
    return [&take, elements, valid] { take(elements->bytes(), valid); };
  });
}

void ArrayOutput::write(const AnnotatedArray& array, std::optional<DType> dtype, std::optional<double> marker) {
  ArrayInfo info = array.info();
  // Of the formats, only safetensors has bf16.
  if (!dtype && info.dtype == DType::BF16 && !buffer_ && format_ != DataFormat(ArrayFormat::Safetensors))
    dtype = DType::F32;
  const bool converts = dtype.value_or(info.dtype) != info.dtype;
  info.dtype = dtype.value_or(info.dtype);
  const bool is_exact_copy = is_described() && !converts && !marker && (buffer_ || !info.mask);
  if (info.may_have_gaps() && !is_exact_copy) {
    return write_with_gaps(info, {marker ? marker : info.nodata},
                           [&](const Append& take) { for_each_piece(array, info.dtype, take); });
  }
  begin(info, {info.nodata, info.mask.has_value()});
  if (converts) {
    const Array converted = with_context(name_, [&] { return convert(array.values().to_host(), info.dtype); });
    return append(converted.bytes());
  }
  const Tensor* resident = room() && !info.mask ? array.values().tensor_on(job_.runtime.gpu()) : nullptr;
  if (resident) return job_.runtime.gpu().batch().copy(*resident, room()->slice(0, resident->size())).submit().wait();
  for_each_piece(array, info.dtype, [&](ByteView elements, ByteView valid) { append(elements, valid); });
}

void ArrayOutput::commit() {
  throw_if_cancelled(job_.call.stop);
  const ProfiledStage stage(job_.profiler(), "write");
  with_context(name_, [&] { sink_->commit(); });
  const bool is_image_file = output_ && output_->can_seek() && std::holds_alternative<ImageFormat>(format_);
  if (!is_image_file || !sink_->leaves_sidecars()) return;
  if (replaced_ && is_picture()) {
    // A picture that replaces its own input still lies where its sidecars say.
    remove_overviews(output_->target());
  } else {
    remove_stale_sidecars(output_->target());
  }
}

}  // namespace gpuc

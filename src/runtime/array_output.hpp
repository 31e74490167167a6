#pragma once

#include "runtime/array_input.hpp"
#include "runtime/array_sink.hpp"
#include "runtime/data_format.hpp"
#include "runtime/gap_encoding.hpp"

namespace gpuc {

/// Where an array goes as its elements come: an array file, a TIFF raster, a picture, or a named buffer.
///
/// Call begin() and then append(), or else one of the write functions. Nothing appears until commit(), so destroying
/// it sooner leaves an old file as it was. The job must outlive it. For one thread at a time.
class ArrayOutput {
 public:
  ArrayOutput(const std::string& path, std::optional<DataFormat> format, Job& job);

  /// If the output is one of these inputs, then writing throws rather than lose what that holds, unless `force`.
  void protect(std::span<const ArrayInput> inputs, bool force);
  /// The input that it is to replace; null if none.
  const ArrayInput* replaced() const { return replaced_ ? &*replaced_ : nullptr; }

  /// Before writing: for CSV and TSV. They must outlive that.
  void name_columns(std::span<const std::string_view> headings) { labels_.headings = headings; }
  /// Before writing: for a TIFF.
  void pack(const gdal::TiffPacking& packing) { packing_ = packing; }
  /// Before writing: a picture is to have 16 bits, as it does if the elements are u16.
  void make_deep() { is_deep_ = true; }
  const DataFormat& format() const { return format_; }

  /// For elements that have no gaps.
  void begin(const ArrayInfo& info) { begin(info, {}); }
  void append(ByteView elements) { append(elements, {}); }
  /// Nothing unless it is CSV, TSV or plain text.
  std::optional<char> text_separator() const;
  /// For such an output, in place of begin(): append() then takes text.
  void begin_text(std::string_view heading);
  /// After begin(), for a buffer: where the caller may put the elements itself, with room for a multiple of four.
  const Tensor* room() const { return sink_->room(); }

  /// In place of begin() and append(), for a large .npy file in memory: the file's own elements, for the caller to
  /// fill.
  std::optional<Array> begin_in_place(const ArrayInfo& info);

  /// Elements, which this may change, with their `valid` bytes as in gaps.hpp.
  using Append = std::function<void(MutableBytes elements, ByteView valid)>;

  /// All of a result that may have gaps, which `produce` gives in order. If a value turns out to be the marker,
  /// `produce` is called again, and the gaps are shown another way.
  void write_with_gaps(const ArrayInfo& info, const Marker& marker, const std::function<void(const Append&)>& produce);

  /// All of a raster, converted to `dtype` if there is one. `marker` stands in for its own. From the device to a
  /// buffer, it does not cross the bus.
  void write(const AnnotatedArray& array, std::optional<DType> dtype = {}, std::optional<double> marker = {});

  void commit();

 private:
  void begin(ArrayInfo info, const GapEncoding& encoding);
  void write_encoded(const ArrayInfo& info, const GapEncoding& encoding,
                     const std::function<void(const Append&)>& produce);
  void for_each_piece(const AnnotatedArray& array, DType dtype, const Append& take);
  void append(ByteView elements, ByteView valid);
  void require_no_other_arrays() const;
  bool is_picture() const { return !is_described() && std::holds_alternative<ImageFormat>(format_); }
  /// Whether it can state a marker and hold a mask.
  bool is_described() const { return buffer_ || format_ == DataFormat(ImageFormat::Tiff); }

  Job& job_;
  std::string path_;
  DataFormat format_;
  std::optional<std::string> buffer_;
  std::optional<Output> output_;
  std::string name_;  ///< For messages.
  std::optional<ArrayInput> replaced_;
  bool force_ = false;
  ArrayLabels labels_;
  bool names_array_ = false;
  gdal::TiffPacking packing_;
  bool is_deep_ = false;
  std::unique_ptr<ArraySink> sink_;
};

}  // namespace gpuc

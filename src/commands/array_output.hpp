#pragma once

#include <variant>

#include "commands/job.hpp"
#include "commands/picture_output.hpp"
#include "formats/array_writer.hpp"
#include "formats/raster/tiff_raster.hpp"

namespace gpuc {

using DataFormat = std::variant<ArrayFormat, ImageFormat>;

/// These throw usage errors. A path with no extension is CSV.
DataFormat parse_data_format(std::string_view name);
DataFormat data_format_of(const std::string& path);
DType parse_stored_dtype(std::string_view name);
/// What those accept.
std::vector<std::string> data_format_names();
std::vector<std::string> stored_dtype_names();

/// Where an array goes as its elements come: an array file, a TIFF raster, a picture, or a named buffer.
class ArrayOutput {
 public:
  ArrayOutput(const std::string& path, std::optional<DataFormat> format, Job& job);

  /// Before begin(): for CSV and TSV. They must outlive that call.
  void name_columns(std::span<const std::string_view> headings) { headings_ = headings; }
  /// A picture is 16-bit if the elements are u16 or `deep` is set. Values are rounded and clipped to fit it.
  void begin(const RasterInfo& info, bool deep = false);
  void append(ByteView elements);

  /// All of it at once. From the device to a buffer, it does not cross the bus.
  void write(const Raster& raster, bool deep = false);

  /// After begin(), for a buffer: where the caller may put the elements itself, with room for a multiple of four.
  const std::optional<Tensor>& room() const { return room_; }

  void commit();

 private:
  Job& job_;
  DataFormat format_;
  std::optional<std::string> buffer_;
  std::optional<Output> output_;
  std::optional<Tensor> room_;
  RasterInfo info_;
  std::span<const std::string_view> headings_;
  std::optional<ArrayWriter> array_;
  std::optional<TiffRasterWriter> tiff_;
  Pixels picture_;
  std::size_t filled_ = 0;  ///< Elements.
  std::size_t clipped_ = 0;
};

}  // namespace gpuc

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

/// Where an array goes as its elements come: an array file, a TIFF raster, or a picture.
class ArrayOutput {
 public:
  ArrayOutput(const std::string& path, std::optional<DataFormat> format, Job& job);

  /// A picture is 16-bit if the elements are u16 or `deep` is set. Values are rounded and clipped to fit it.
  void begin(const RasterInfo& info, bool deep = false);
  void append(ByteView elements);
  void commit();

 private:
  Job& job_;
  DataFormat format_;
  Output output_;
  DType dtype_ = DType::F32;
  std::optional<ArrayWriter> array_;
  std::optional<TiffRasterWriter> tiff_;
  Pixels picture_;
  std::size_t filled_ = 0;  ///< Samples of the picture.
  std::size_t clipped_ = 0;
};

}  // namespace gpuc

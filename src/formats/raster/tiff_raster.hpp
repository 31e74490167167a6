#pragma once

#include "base/output.hpp"
#include "formats/raster/raster_file.hpp"

// Plain TIFF as numbers rather than colours. One that is georeferenced or has gaps goes through GDAL instead.

namespace gpuc {

class TiffFile;

/// The first image. Its tiles or strips are decoded as they are wanted.
RasterFile open_tiff_raster(RandomAccess bytes, const std::string& name, std::optional<std::size_t> band);

/// Throws unless a TIFF can have this shape.
void require_tiff_shape(const Shape& shape);

/// Whether viewers are to take its bands for red, green and blue, and a fourth for alpha.
inline bool is_rgb(const RasterInfo& info) { return info.dtype == DType::U8 && (info.bands() == 3 || info.is_rgba); }

/// Writes uncompressed strips as the elements come. An output that cannot seek gets nothing until the end.
class TiffRasterWriter {
 public:
  TiffRasterWriter(Output& output, const RasterInfo& info);
  ~TiffRasterWriter();

  void append(ByteView elements);
  void finish();

 private:
  void write_strip();

  Output& output_;
  std::unique_ptr<TiffFile> tiff_;
  std::size_t strip_bytes_ = 0;
  std::uint32_t strips_ = 0;
  Bytes strip_;
};

}  // namespace gpuc

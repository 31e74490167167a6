#pragma once

#include "array/annotated.hpp"
#include "base/output.hpp"
#include "io/metadata/metadata.hpp"

// Writes every TIFF but a raster that is georeferenced or has gaps, which goes through GDAL.

namespace gpuc {

class TiffFile;

/// Throws unless a TIFF can have this shape.
void require_tiff_shape(const Shape& shape);

struct TiffDescription {
  /// For an array of numbers.
  static TiffDescription of(const ArrayInfo& info) {
    return {info.dtype, info.shape, info.is_rgb(), info.colours == BandColours::Rgba};
  }

  DType dtype;
  Shape shape;
  bool is_rgb = false;
  bool has_alpha = false;  ///< As its last band.
  int compression = 0;     ///< The level of Deflate, or 0 for none.
  std::endian order = std::endian::little;
  const Metadata* metadata = nullptr;  ///< Its profile, XMP and resolution are written.
};

/// Writes a TIFF in strips, as its elements come in row-major order. For one thread at a time.
class TiffWriter {
 public:
  /// `output` must be able to seek, and outlive this. If it is null, the file is made in memory.
  TiffWriter(const TiffDescription& description, Output* output);
  ~TiffWriter();

  void append(ByteView elements);
  /// Gives the file, if it is in memory.
  Bytes finish();

 private:
  void add_metadata(const Metadata& metadata) const;
  void write_strip();

  std::unique_ptr<TiffFile> tiff_;
  std::size_t strip_bytes_ = 0;
  std::uint32_t strips_ = 0;
  Bytes strip_;
};

}  // namespace gpuc

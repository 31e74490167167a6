#pragma once

#include "base/output.hpp"
#include "formats/raster/raster.hpp"

// TIFF as numbers rather than colours.

namespace gpuc {

class TiffFile;

namespace geo_tag {
constexpr std::uint32_t pixel_scale = 33550;
constexpr std::uint32_t tie_points = 33922;
constexpr std::uint32_t transformation = 34264;
constexpr std::uint32_t keys = 34735;
constexpr std::uint32_t doubles = 34736;
constexpr std::uint32_t text = 34737;
constexpr std::uint32_t nodata = 42113;
}  // namespace geo_tag

/// The first image. Its tiles or strips are decoded as they are wanted, and the latest are kept.
RasterFile open_tiff_raster(Input& input, std::optional<std::size_t> band);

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

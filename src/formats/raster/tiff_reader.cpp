#include <algorithm>

#include "base/fail.hpp"
#include "formats/image/tiff_layout.hpp"
#include "formats/raster/tiff_raster.hpp"
#include "formats/raster/views.hpp"

namespace gpuc {
namespace {

DType dtype_in(const TiffLayout& layout) {
  const std::size_t bits = layout.bits;
  const std::uint16_t format = layout.sample_format;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits < 16) return bits <= 8 ? DType::U8 : DType::U16;
  const char kind = is_unsigned ? 'u' : format == SAMPLEFORMAT_INT ? 'i' : format == SAMPLEFORMAT_IEEEFP ? 'f' : 'c';
  const std::optional<DType> dtype = dtype_named(fmt::format("{}{}", kind, bits));
  if (!dtype)
    fail("TIFF of {}-bit {} numbers is not supported", bits,
         kind == 'c'   ? "complex"
         : kind == 'f' ? "floating-point"
                       : "whole");
  return *dtype;
}

class TiffRaster final : public BlockedRaster {
 public:
  TiffRaster(RasterInfo info, RandomAccess file, std::string name, const TiffLayout& layout, std::size_t first_band)
      : BlockedRaster(std::move(info), layout, first_band, std::move(name)), file_(std::move(file)), layout_(layout) {}

 protected:
  void decode(const Place& place, MutableBytes samples) const override {
    const std::size_t index = layout_.index_of(place.left, place.top, place.plane);
    const auto open = [&] { return std::make_unique<TiffFile>(file_); };
    handles_.with_one(open, [&](const TiffFile& tiff) {
      if (layout_.photometric == PHOTOMETRIC_YCBCR) TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      if (TiffLayout::is_left_out(tiff, index)) {
        std::ranges::fill(samples, 0);
        return;
      }
      const std::size_t rows = layout_.read_block(tiff, index, samples);
      if (layout_.bits % 8 != 0) unpack(samples, rows);
    });
  }

 private:
  // Narrow samples are packed from the high bit down, and each row starts a byte.
  void unpack(MutableBytes samples, std::size_t rows) const {
    const Bytes packed = to_bytes(samples);
    const std::size_t row_bits = round_up(layout_.row_samples() * layout_.bits, 8);
    for (std::size_t i = 0; i < rows * layout_.row_samples(); ++i) {
      const std::size_t first = i / layout_.row_samples() * row_bits + i % layout_.row_samples() * layout_.bits;
      int value = 0;
      for (std::size_t bit = first; bit < first + layout_.bits; ++bit)
        value = 2 * value + (packed[bit / 8] >> (7 - bit % 8) & 1);
      if (layout_.bits < 8) samples[i] = static_cast<std::uint8_t>(value);
      if (layout_.bits > 8) mutable_view_as<std::uint16_t>(samples)[i] = static_cast<std::uint16_t>(value);
    }
  }

  RandomAccess file_;
  TiffLayout layout_;
  mutable HandlePool<TiffFile> handles_;
};

}  // namespace

RasterFile open_tiff_raster(RandomAccess bytes, const std::string& name, std::optional<std::size_t> band) {
  std::optional<TiffFile> tiff(std::in_place, bytes);
  const TiffLayout layout(*tiff);
  if (layout.photometric == PHOTOMETRIC_YCBCR && tiff->field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
    fail("YCbCr TIFF is not supported as a raster; convert it with imgproc");
  tiff.reset();
  require_band(band.value_or(1), layout.bands);
  RasterInfo info{dtype_in(layout), {layout.height, layout.width}};
  if (!band && layout.bands > 1) info.shape.push_back(layout.bands);
  RasterFile file{std::make_shared<TiffRaster>(std::move(info), std::move(bytes), name, layout, band.value_or(1) - 1)};
  if (band) note_unread_bands(file, layout.bands);
  if (layout.photometric == PHOTOMETRIC_PALETTE) file.omissions.emplace_back("its palette");
  return file;
}

}  // namespace gpuc

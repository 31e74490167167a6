#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "formats/image/libtiff.hpp"
#include "formats/raster/tiff_raster.hpp"

namespace gpuc {

void require_tiff_shape(const Shape& shape) {
  if (shape.size() < 2 || shape.size() > 3 || element_count(shape) == 0)
    fail("TIFF holds height x width, or that x bands, and the result is {}; write .npy instead", format_shape(shape));
}

TiffRasterWriter::TiffRasterWriter(Output& output, const RasterInfo& info) : output_(output) {
  const Shape& shape = info.shape;
  require_tiff_shape(shape);
  const std::size_t bands = info.bands();
  const std::size_t row_bytes = shape[1] * bands * size_of(info.dtype);
  const std::size_t rows = std::min(ceil_div(256 * kibibyte, row_bytes), shape[0]);
  strip_bytes_ = rows * row_bytes;
  tiff_ = std::make_unique<TiffFile>(row_bytes * shape[0] > 3 * gibibyte ? "w8" : "w",
                                     output.can_seek() ? &output : nullptr);

  tiff_->set(TIFFTAG_IMAGEWIDTH, narrow<std::uint32_t>(shape[1]));
  tiff_->set(TIFFTAG_IMAGELENGTH, narrow<std::uint32_t>(shape[0]));
  tiff_->set(TIFFTAG_ROWSPERSTRIP, narrow<std::uint32_t>(rows));
  tiff_->set(TIFFTAG_SAMPLESPERPIXEL, int{narrow<std::uint16_t>(bands)});
  tiff_->set(TIFFTAG_BITSPERSAMPLE, narrow<int>(8 * size_of(info.dtype)));
  tiff_->set(TIFFTAG_SAMPLEFORMAT, is_float(info.dtype)    ? SAMPLEFORMAT_IEEEFP
                                   : is_signed(info.dtype) ? SAMPLEFORMAT_INT
                                                           : SAMPLEFORMAT_UINT);
  tiff_->set(TIFFTAG_PHOTOMETRIC, is_rgb(info) ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  tiff_->set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const std::vector<std::uint16_t> extras(bands - (is_rgb(info) ? 3 : 1),
                                          info.is_rgba ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  if (!extras.empty()) tiff_->set(TIFFTAG_EXTRASAMPLES, narrow<int>(extras.size()), extras.data());
}

TiffRasterWriter::~TiffRasterWriter() = default;

void TiffRasterWriter::append(ByteView elements) {
  while (!elements.empty()) {
    const std::size_t count = std::min(elements.size(), strip_bytes_ - strip_.size());
    gpuc::append(strip_, elements.first(count));
    elements = elements.subspan(count);
    if (strip_.size() == strip_bytes_) write_strip();
  }
}

void TiffRasterWriter::finish() {
  if (!strip_.empty()) write_strip();
  output_.write(tiff_->finish());
}

void TiffRasterWriter::write_strip() {
  tiff_->check(TIFFWriteRawStrip(tiff_->get(), strips_++, strip_.data(), narrow<tmsize_t>(strip_.size())) >= 0);
  strip_.clear();
}

}  // namespace gpuc

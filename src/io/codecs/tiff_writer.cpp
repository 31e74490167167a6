#include "io/codecs/tiff_writer.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "io/codecs/libtiff.hpp"

namespace gpuc {

void require_tiff_shape(const Shape& shape) {
  if (shape.size() < 2 || shape.size() > 3 || element_count(shape) == 0)
    fail("TIFF holds height x width, or that x bands, and the result is {}; write .npy instead", format_shape(shape));
}

TiffWriter::TiffWriter(const TiffDescription& description, Output* output) {
  const Shape& shape = description.shape;
  const DType dtype = description.dtype;
  require_tiff_shape(shape);
  const std::size_t bands = shape.size() == 3 ? shape[2] : 1;
  const std::size_t row_bytes = shape[1] * bands * size_of(dtype);
  const std::size_t rows = std::min(ceil_div(256 * kibibyte, row_bytes), shape[0]);
  strip_bytes_ = rows * row_bytes;
  const bool is_big = row_bytes * shape[0] > 3 * gibibyte;
  const std::string mode = description.order == std::endian::little ? "wl" : "wb";
  tiff_ = std::make_unique<TiffFile>(is_big ? mode + "8" : mode, output);

  tiff_->set(TIFFTAG_IMAGEWIDTH, narrow<std::uint32_t>(shape[1]));
  tiff_->set(TIFFTAG_IMAGELENGTH, narrow<std::uint32_t>(shape[0]));
  tiff_->set(TIFFTAG_ROWSPERSTRIP, narrow<std::uint32_t>(rows));
  tiff_->set(TIFFTAG_SAMPLESPERPIXEL, int{narrow<std::uint16_t>(bands)});
  tiff_->set(TIFFTAG_BITSPERSAMPLE, narrow<int>(8 * size_of(dtype)));
  tiff_->set(TIFFTAG_SAMPLEFORMAT, is_float(dtype)    ? SAMPLEFORMAT_IEEEFP
                                   : is_signed(dtype) ? SAMPLEFORMAT_INT
                                                      : SAMPLEFORMAT_UINT);
  tiff_->set(TIFFTAG_PHOTOMETRIC, description.is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  tiff_->set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const std::vector<std::uint16_t> extras(bands - (description.is_rgb ? 3 : 1),
                                          description.has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  if (!extras.empty()) tiff_->set(TIFFTAG_EXTRASAMPLES, narrow<int>(extras.size()), extras.data());
  if (description.compression > 0) {
    tiff_->set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    tiff_->set(TIFFTAG_ZIPQUALITY, description.compression);
    if (!is_float(dtype) && size_of(dtype) < 8) tiff_->set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  }
  if (description.metadata) add_metadata(*description.metadata);
}

void TiffWriter::add_metadata(const Metadata& metadata) const {
  if (!metadata.icc.empty())
    tiff_->set(TIFFTAG_ICCPROFILE, narrow<std::uint32_t>(metadata.icc.size()), metadata.icc.data());
  if (!metadata.xmp.empty())
    tiff_->set(TIFFTAG_XMLPACKET, narrow<std::uint32_t>(metadata.xmp.size()), metadata.xmp.data());
  if (metadata.dots_per_inch) {
    tiff_->set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    tiff_->set(TIFFTAG_XRESOLUTION, (*metadata.dots_per_inch)[0]);
    tiff_->set(TIFFTAG_YRESOLUTION, (*metadata.dots_per_inch)[1]);
  }
}

TiffWriter::~TiffWriter() = default;

void TiffWriter::append(ByteView elements) {
  while (!elements.empty()) {
    const std::size_t count = std::min(elements.size(), strip_bytes_ - strip_.size());
    gpuc::append(strip_, elements.first(count));
    elements = elements.subspan(count);
    if (strip_.size() == strip_bytes_) write_strip();
  }
}

Bytes TiffWriter::finish() {
  if (!strip_.empty()) write_strip();
  return tiff_->finish();
}

void TiffWriter::write_strip() {
  tiff_->check(TIFFWriteEncodedStrip(tiff_->get(), strips_++, strip_.data(), narrow<tmsize_t>(strip_.size())) >= 0);
  strip_.clear();
}

}  // namespace gpuc

#include "io/codecs/tiff_layout.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/codecs/deflate.hpp"

namespace gpuc {
namespace {

// libtiff stops inflating once it has enough samples. Damage often makes a stream longer, and so is never noticed.
void require_intact_deflate(const TiffFile& tiff, std::uint32_t block, bool tiled) {
  const std::optional compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) return;
  const std::size_t offset = std::min<std::size_t>(TIFFGetStrileOffset(tiff.get(), block), tiff.size());
  Bytes stream(std::min<std::size_t>(TIFFGetStrileByteCount(tiff.get(), block), tiff.size() - offset));
  const auto size = narrow<tmsize_t>(stream.size());
  tiff.check((tiled ? TIFFReadRawTile : TIFFReadRawStrip)(tiff.get(), block, stream.data(), size) == size);
  if (tiff.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) TIFFReverseBits(stream.data(), size);
  if (!zlib_is_intact(stream)) fail("damaged TIFF: {} {} fails its checksum", tiled ? "tile" : "strip", block);
}

}  // namespace

TiffLayout::TiffLayout(const TiffFile& tiff)
    : bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE).value_or(1)),
      sample_format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT).value_or(SAMPLEFORMAT_UINT)),
      photometric(tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC).value_or(PHOTOMETRIC_MINISBLACK)),
      tiled(TIFFIsTiled(tiff.get()) != 0) {
  width = tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH).value_or(0);
  height = tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH).value_or(0);
  bands = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL).value_or(1);
  planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  block_width = tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH).value_or(0) : width;
  block_height = tiff.field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP).value_or(0);
  if (!tiled) block_height = std::min(block_height, height);
  if (std::min({width, height, bands, bits, block_width, block_height}) == 0) fail("damaged TIFF: it has no samples");
  if (const std::size_t bytes = checked_product(row_bytes(), block_height); tiled && bytes > max_tiff_block_bytes)
    fail("one of its tiles takes {}, and the limit is {}", format_size(bytes), format_size(max_tiff_block_bytes));
  // Even a block that a sparse file leaves out has an offset and a length.
  if (const std::size_t blocks = checked_product(across(), down(), planar ? bands : 1); blocks > tiff.size() / 4)
    fail("damaged TIFF: the file is cut short: {}x{} takes {} tiles or strips", width, height, blocks);
}

bool TiffLayout::is_left_out(const TiffFile& tiff, std::size_t index) {
  int missing = 0;
  const auto block = narrow<std::uint32_t>(index);
  return TIFFGetStrileByteCountWithErr(tiff.get(), block, &missing) == 0 && missing == 0 &&
         TIFFGetStrileOffset(tiff.get(), block) == 0;
}

std::size_t TiffLayout::read_block(const TiffFile& tiff, std::size_t index, MutableBytes into) const {
  const std::size_t rows = tiled ? block_height : std::min(block_height, height - index % down() * block_height);
  const auto wanted = narrow<tmsize_t>(rows * row_bytes());
  const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  tiff.decode([&] { return read(tiff.get(), narrow<std::uint32_t>(index), into.data(), wanted) == wanted; });
  require_intact_deflate(tiff, narrow<std::uint32_t>(index), tiled);
  return rows;
}

}  // namespace gpuc

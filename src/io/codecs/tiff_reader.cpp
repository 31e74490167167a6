#include "io/codecs/tiff_reader.hpp"

#include <algorithm>

#include "array/views.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

DType dtype_in(const TiffLayout& layout) {
  const std::size_t bits = layout.bits;
  const std::uint16_t format = layout.sample_format;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits < 16) return bits <= 8 ? DType::U8 : DType::U16;
  const char kind = is_unsigned ? 'u' : format == SAMPLEFORMAT_INT ? 'i' : format == SAMPLEFORMAT_IEEEFP ? 'f' : 'c';
  const std::optional<DType> dtype = dtype_named(fmt::format("{}{}", kind, bits));
  if (!dtype) {
    const char* real_kind = kind == 'f' ? "floating-point" : "whole";
    fail("TIFF of {}-bit {} numbers is not supported", bits, kind == 'c' ? "complex" : real_kind);
  }
  return *dtype;
}

// Narrow samples are packed from the high bit down, and each row starts a byte.
template <class Sample>
void unpack_samples(const TiffLayout& layout, std::size_t rows, MutableBytes block) {
  const Bytes packed = to_bytes(block.first(rows * layout.row_bytes()));
  const std::uint32_t all_ones = (1U << layout.bits) - 1;
  Sample* sample = mutable_view_as<Sample>(block).data();
  for (std::size_t y = 0; y < rows; ++y) {
    const std::uint8_t* next = &packed[y * layout.row_bytes()];
    std::uint32_t window = 0;
    std::size_t held = 0;
    for (std::size_t i = 0; i < layout.row_samples(); ++i) {
      for (; held < layout.bits; held += 8) window = window << 8 | *next++;
      held -= layout.bits;
      *sample++ = static_cast<Sample>(window >> held & all_ones);
    }
  }
}

void decode_tiff_block(const TiffFile& tiff, const TiffLayout& layout, const BlockPlace& place, MutableBytes samples) {
  if (layout.photometric == PHOTOMETRIC_YCBCR) TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  const std::size_t index = layout.index_of(place.left, place.top, place.plane);
  if (TiffLayout::is_left_out(tiff, index)) {
    std::ranges::fill(samples, 0);
    return;
  }
  const std::size_t rows = layout.read_block(tiff, index, samples);
  if (layout.bits < 8) unpack_samples<std::uint8_t>(layout, rows, samples);
  if (layout.bits > 8 && layout.bits < 16) unpack_samples<std::uint16_t>(layout, rows, samples);
}

BandColours colours_of(const TiffFile& tiff, const TiffLayout& layout) {
  std::uint16_t extra_count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const auto is_alpha = [](std::uint16_t extra) { return extra != EXTRASAMPLE_UNSPECIFIED; };
  if (std::ranges::any_of(std::span(extras, extra_count), is_alpha)) return BandColours::Other;
  const std::uint16_t photometric = layout.photometric;
  if (layout.bands < 3 || photometric == PHOTOMETRIC_MINISBLACK) return BandColours::Unknown;
  return photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR ? BandColours::Rgb : BandColours::Other;
}

// libtiff's handles serve one thread each.
struct SharedTiff {
  explicit SharedTiff(RandomAccess bytes) : file(std::move(bytes)) {}

  RandomAccess file;
  HandlePool<TiffFile> handles;
};

}  // namespace

Array tiff_values(const TiffFile& tiff, const TiffLayout& layout, std::optional<std::size_t> band) {
  return blocked_array(dtype_in(layout), layout, band, [&tiff, layout](const BlockPlace& place, MutableBytes samples) {
    decode_tiff_block(tiff, layout, place, samples);
  });
}

ArrayFile open_tiff_array(RandomAccess bytes, const std::string& name, std::optional<std::size_t> band) {
  const auto shared = std::make_shared<SharedTiff>(std::move(bytes));
  const TiffFile first(shared->file);
  const TiffLayout layout(first);
  if (layout.photometric == PHOTOMETRIC_YCBCR && first.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
    fail("YCbCr TIFF is not supported as a raster; convert it with imgproc");
  require_band(band.value_or(1), layout.bands);
  const auto decode = [shared, layout, name](const BlockPlace& place, MutableBytes samples) {
    const auto open = [&] { return std::make_unique<TiffFile>(shared->file); };
    const auto use = [&](const TiffFile& tiff) { decode_tiff_block(tiff, layout, place, samples); };
    with_context(name, [&] { shared->handles.with_one(open, use); });
  };
  const std::optional<std::size_t> from_zero = band ? std::optional(*band - 1) : std::nullopt;
  ArrayFile file{AnnotatedArray(blocked_array(dtype_in(layout), layout, from_zero, decode))};
  file.block = {layout.block_height, layout.block_width};
  if (band) note_unread_bands(file, std::array{*band}, layout.bands);
  if (!band) file.colours = colours_of(first, layout);
  if (layout.photometric == PHOTOMETRIC_PALETTE) file.omissions.emplace_back("its palette");
  return file;
}

}  // namespace gpuc

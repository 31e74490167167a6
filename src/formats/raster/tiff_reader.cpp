#include <algorithm>
#include <list>
#include <mutex>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/element.hpp"
#include "formats/image/tiff_layout.hpp"
#include "formats/raster/tiff_raster.hpp"
#include "formats/raster/views.hpp"

namespace gpuc {
namespace {

// A tag that libtiff does not know comes with a count; text that a newer one knows comes without.
template <class T>
std::vector<T> values_of(const TiffFile& tiff, std::uint32_t tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(tiff.get(), tag, type);
  const T* values = nullptr;
  std::uint32_t count = 0;
  std::uint16_t short_count = 0;
  if (!field) return {};
  if (!TIFFFieldPassCount(field)) {
    if (type == TIFF_ASCII && TIFFGetField(tiff.get(), tag, &values) == 1) {
      while (values[count] != 0) ++count;
    }
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(tiff.get(), tag, &count, &values);
  } else {
    TIFFGetField(tiff.get(), tag, &short_count, &values);
  }
  return values ? std::vector<T>(values, values + count + short_count) : std::vector<T>();
}

std::string text_in(const TiffFile& tiff, std::uint32_t tag) {
  const std::vector<char> text = values_of<char>(tiff, tag, TIFF_ASCII);
  return {text.begin(), std::ranges::find(text, '\0')};
}

GeoTags geo_tags_of(const TiffFile& tiff) {
  GeoTags geo{.keys = values_of<std::uint16_t>(tiff, geo_tag::keys, TIFF_SHORT), .text = text_in(tiff, geo_tag::text)};
  for (const std::uint32_t tag :
       {geo_tag::pixel_scale, geo_tag::tie_points, geo_tag::transformation, geo_tag::doubles}) {
    geo.numbers[tag] = values_of<double>(tiff, tag, TIFF_DOUBLE);
  }
  std::erase_if(geo.numbers, [](const auto& entry) { return entry.second.empty(); });
  return geo;
}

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

// Blocks as they are kept, with each sample a whole element.
struct Blocks : TiffLayout {
  explicit Blocks(const TiffFile& tiff) : TiffLayout(tiff), dtype(dtype_in(*this)) {
    if (bytes() > max_tiff_block_bytes)
      fail("one of its tiles or strips takes {}, and the limit is {}", format_size(bytes()),
           format_size(max_tiff_block_bytes));
    if (photometric == PHOTOMETRIC_YCBCR && tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
      fail("YCbCr TIFF is not supported as a raster; convert it with imgproc");
  }

  std::size_t bytes() const { return checked_product(row_samples(), block_height, size_of(dtype)); }

  DType dtype;
};

class TiffRaster final : public Raster {
 public:
  TiffRaster(RasterInfo info, RandomAccess file, std::string name, const Blocks& blocks, std::size_t first_band)
      : Raster(std::move(info)),
        file_(std::move(file)),
        name_(std::move(name)),
        blocks_(blocks),
        first_band_(first_band) {}

  void read(std::size_t first, MutableBytes into) const override {
    const std::size_t size = size_of(blocks_.dtype);
    const std::size_t end = first + into.size() / size;
    const std::size_t row_elements = blocks_.width * bands();
    // Threads that want the same row of tiles start at different ones, and so share the decoding.
    const std::size_t skew = (first * 0x9e3779b97f4a7c15) >> 40;
    const std::size_t block_elements = row_elements * blocks_.block_height;
    for (std::size_t top = round_down(first, block_elements); top < end; top += block_elements) {
      const std::size_t begin = std::max(first, top);
      const std::size_t stop = std::min(end, top + block_elements);
      const bool one_row = begin / row_elements == (stop - 1) / row_elements;
      const std::size_t left = one_row ? begin % row_elements / bands() / blocks_.block_width : 0;
      const std::size_t count =
          (one_row ? (stop - 1) % row_elements / bands() / blocks_.block_width + 1 : blocks_.across()) - left;
      for (std::size_t i = 0; i < count; ++i)
        copy_column((left + (i + skew) % count) * blocks_.block_width, begin, stop,
                    into.subspan((begin - first) * size));
    }
  }

 private:
  struct Block {
    std::size_t index = 0;
    std::mutex decoding;
    HostBuffer samples;
  };

  std::size_t bands() const { return info().shape.size() == 3 ? blocks_.bands : 1; }

  // Of the elements from `begin` to `end`, all in one row of blocks, those in the blocks that start at column `left`.
  void copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const {
    const std::size_t size = size_of(blocks_.dtype);
    const std::size_t row_elements = blocks_.width * bands();
    const std::size_t stored = blocks_.planar ? 1 : blocks_.bands;
    const bool is_dense = stored == bands();
    const std::size_t step = is_dense ? 1 : bands();
    for (std::size_t band = 0; band < step; ++band) {
      const std::shared_ptr<const Block> block =
          block_at(blocks_.index_of(left, begin / row_elements, first_band_ + band));
      for (std::size_t y = begin / row_elements; y * row_elements < end; ++y) {
        const std::size_t start = y * row_elements + left * bands() + band;
        const std::size_t stop = std::min({end, start + blocks_.block_width * bands(), (y + 1) * row_elements});
        const ByteView row = block->samples.bytes().subspan(
            (y % blocks_.block_height * blocks_.row_samples() + (blocks_.planar ? 0 : first_band_)) * size);
        std::size_t i = ceil_div(std::max(begin, start) - start, step);
        if (is_dense && start + i < stop)
          std::memcpy(&into[(start + i - begin) * size], &row[i * size], (stop - start - i) * size);
        for (; !is_dense && start + i * step < stop; ++i)
          std::memcpy(&into[(start + i * step - begin) * size], &row[i * stored * size], size);
      }
    }
  }

  std::shared_ptr<const Block> block_at(std::size_t index) const {
    const std::size_t most = std::max(2 * blocks_.across() * (blocks_.planar ? bands() : 1),
                                      std::min<std::size_t>(32 * mebibyte / blocks_.bytes(), 256));
    std::unique_lock lock(mutex_);
    const auto known = std::ranges::find(latest_, index, &Block::index);
    if (known == latest_.end()) {
      latest_.push_front(std::make_shared<Block>());
      latest_.front()->index = index;
    } else {
      latest_.splice(latest_.begin(), latest_, known);
    }
    const std::shared_ptr<Block> block = latest_.front();
    if (latest_.size() > most) latest_.pop_back();
    lock.unlock();
    const std::scoped_lock decoding(block->decoding);
    if (block->samples.bytes().empty())
      block->samples = blaming(name_, [&] { return decode(narrow<std::uint32_t>(index)); });
    return block;
  }

  HostBuffer decode(std::uint32_t index) const {
    std::unique_lock lock(mutex_);
    std::unique_ptr<TiffFile> tiff = idle_.empty() ? nullptr : std::move(idle_.back());
    if (tiff) idle_.pop_back();
    lock.unlock();
    if (!tiff) tiff = std::make_unique<TiffFile>(file_);
    if (blocks_.photometric == PHOTOMETRIC_YCBCR) TIFFSetField(tiff->get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);

    HostBuffer samples(blocks_.bytes());
    if (TiffLayout::is_left_out(*tiff, index)) {
      fill_with_nodata(samples.bytes());
    } else {
      const std::size_t rows = blocks_.read_block(*tiff, index, samples.bytes());
      if (blocks_.bits % 8 != 0) unpack(samples.bytes(), rows);
    }
    lock.lock();
    idle_.push_back(std::move(tiff));
    return samples;
  }

  void fill_with_nodata(MutableBytes samples) const {
    const double value = info().nodata.value_or(0);
    with_element(blocks_.dtype, [&]<class Element>(Element) {
      bool fits = true;
      if constexpr (std::integral<Element>)
        fits = value >= static_cast<double>(std::numeric_limits<Element>::min()) &&
               value <= static_cast<double>(std::numeric_limits<Element>::max());
      std::ranges::fill(mutable_view_as<Element>(samples), static_cast<Element>(fits ? value : 0));
    });
  }

  // Narrow samples are packed from the high bit down, and each row starts a byte.
  void unpack(MutableBytes samples, std::size_t rows) const {
    const Bytes packed = to_bytes(samples);
    const std::size_t row_bits = round_up(blocks_.row_samples() * blocks_.bits, 8);
    for (std::size_t i = 0; i < rows * blocks_.row_samples(); ++i) {
      const std::size_t first = i / blocks_.row_samples() * row_bits + i % blocks_.row_samples() * blocks_.bits;
      int value = 0;
      for (std::size_t bit = first; bit < first + blocks_.bits; ++bit)
        value = 2 * value + (packed[bit / 8] >> (7 - bit % 8) & 1);
      if (blocks_.bits < 8) samples[i] = static_cast<std::uint8_t>(value);
      if (blocks_.bits > 8) mutable_view_as<std::uint16_t>(samples)[i] = static_cast<std::uint16_t>(value);
    }
  }

  RandomAccess file_;
  std::string name_;
  Blocks blocks_;
  std::size_t first_band_;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Block>> latest_;
  mutable std::vector<std::unique_ptr<TiffFile>> idle_;  // A handle serves one thread at a time.
};

}  // namespace

RasterFile open_tiff_raster(Input& input, std::optional<std::size_t> band) {
  RandomAccess file = input.set_aside();
  std::optional<TiffFile> tiff(std::in_place, file);
  const Blocks blocks(*tiff);
  require_band(band.value_or(1), blocks.bands);
  RasterInfo info{blocks.dtype,
                  {blocks.height, blocks.width},
                  parse_number(trim(text_in(*tiff, geo_tag::nodata))),
                  geo_tags_of(*tiff)};
  if (!band && blocks.bands > 1) info.shape.push_back(blocks.bands);
  std::vector<std::string> doubts;
  const TiffFile::Contents contents = tiff->survey();
  if (contents.pages > 1)
    doubts.push_back(fmt::format("{}: it has {} pages; only the first is used", input.name(), contents.pages));
  if (contents.has_mask) doubts.push_back(fmt::format("{}: its mask is not used", input.name()));
  tiff.reset();
  return {std::make_shared<TiffRaster>(std::move(info), std::move(file), input.name(), blocks, band.value_or(1) - 1),
          std::move(doubts)};
}

}  // namespace gpuc

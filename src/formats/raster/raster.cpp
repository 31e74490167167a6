#include "formats/raster/raster.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "formats/array_reader.hpp"
#include "formats/byte_order.hpp"
#include "formats/image/reader.hpp"
#include "formats/npy.hpp"
#include "formats/raster/tiff_raster.hpp"
#include "formats/raster/views.hpp"

namespace gpuc {
namespace {

class HeldRaster final : public Raster {
 public:
  explicit HeldRaster(Array array) : Raster({array.dtype(), array.shape()}), array_(std::move(array)) {}

  void read(std::size_t first, MutableBytes into) const override {
    std::ranges::copy(array_.bytes().subspan(first * size_of(info().dtype), into.size()), into.begin());
  }

 private:
  Array array_;
};

class NpyRaster final : public Raster {
 public:
  NpyRaster(Input& input, const NpyHeader& header)
      : Raster({header.dtype, header.shape}),
        bytes_(input.set_aside(checked_product(element_count(header.shape), size_of(header.dtype)))),
        foreign_endian_(header.foreign_endian) {}

  void read(std::size_t first, MutableBytes into) const override {
    bytes_.read(first * size_of(info().dtype), into);
    if (foreign_endian_) reverse_byte_order(into, size_of(info().dtype));
  }

 private:
  RandomAccess bytes_;
  bool foreign_endian_;
};

RasterFile open_picture(Input input) {
  const std::string name = input.name();
  Image image = read_image(std::move(input));
  const PixelLayout& layout = image.pixels.layout;
  Array array(dtype_of(layout.depth), shape_of(layout));
  std::ranges::copy(image.pixels.bytes(), array.bytes().begin());
  for (std::string& warning : image.warnings) warning = fmt::format("{}: {}", name, warning);
  return {raster_of(std::move(array)), std::move(image.warnings)};
}

RasterFile open_whole(Input input) {
  if (starts_with(input.peek(npy_magic.size()), npy_magic)) {
    const NpyHeader header = read_npy_header(input);
    return {header.fortran_order ? raster_of(read_npy_data(input, header))
                                 : std::make_shared<NpyRaster>(input, header)};
  }
  if (looks_like_picture(input)) return open_picture(std::move(input));
  ArrayFile file = read_array(input);
  return {raster_of(std::move(file.array)), std::move(file.doubts)};
}

}  // namespace

GeoTags GeoTags::from_cell(std::size_t x, std::size_t y) const {
  GeoTags moved = *this;
  const auto across = static_cast<double>(x);
  const auto down = static_cast<double>(y);
  const auto scale = numbers.find(geo_tag::pixel_scale);
  for (auto& [tag, values] : moved.numbers) {
    if (tag == geo_tag::tie_points && values.size() == 6 && scale != numbers.end() && scale->second.size() >= 2) {
      values[3] += across * scale->second[0];
      values[4] -= down * scale->second[1];
      continue;
    }
    for (std::size_t i = 0; tag == geo_tag::tie_points && i + 6 <= values.size(); i += 6) {
      values[i] -= across;
      values[i + 1] -= down;
    }
    for (std::size_t i = 0; tag == geo_tag::transformation && i + 4 <= values.size(); i += 4)
      values[i + 3] += across * values[i] + down * values[i + 1];
  }
  return moved;
}

RasterPointer raster_of(Array array) { return std::make_shared<HeldRaster>(std::move(array)); }

Array load(const Raster& raster) {
  Array array(raster.info().dtype, raster.info().shape);
  const std::size_t width = size_of(array.dtype());
  parallel_ranges(element_count(array.shape()), mebibyte, available_threads(), [&](std::size_t begin, std::size_t end) {
    raster.read(begin, array.bytes().subspan(begin * width, (end - begin) * width));
  });
  return array;
}

RasterFile open_raster(Input input, std::optional<std::size_t> band) {
  return blaming(std::string(input.name()), [&] {
    if (looks_like_tiff(input.peek(4))) return open_tiff_raster(input, band);
    RasterFile file = open_whole(std::move(input));
    if (band) file.raster = band_of(file.raster, *band);
    return file;
  });
}

}  // namespace gpuc

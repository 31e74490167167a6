#include "jpeg/oracle.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "io/codecs/libjpeg.hpp"

namespace gpuc::test {
namespace {

[[noreturn]] void on_error(j_common_ptr state) { throw std::runtime_error(jpeg_message(state)); }

void on_message(j_common_ptr state, int level) {
  if (level < 0) on_error(state);
}

// The same symbols in another order, with lengths that grow at random for as long as the rest still fit.
void scramble(JHUFF_TBL& table, std::mt19937& random) {
  const std::span counts(table.bits);
  const int symbols = std::accumulate(counts.begin(), counts.end(), 0);
  std::ranges::shuffle(std::span(table.huffval).first(narrow<std::size_t>(symbols)), random);
  std::ranges::fill(counts, 0);
  int room = 65535;
  for (int left = symbols - 1; left >= 0; --left) {
    std::size_t length = 1 + random() % 16;
    while (room - (65536 >> length) < left) ++length;
    room -= 65536 >> length;
    ++counts[length];
  }
}

}  // namespace

JpegRecipe JpegRecipe::random(std::mt19937& random, std::size_t side) {
  const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
  const int kind = below(4);
  return {.layout = {1 + random() % side, 1 + random() % side, kind == 0 ? 1U : 3U},
          .content = static_cast<Content>(below(3)),
          .quality = below(4) == 0 ? 100 : 1 + below(100),
          .across = kind >= 2 ? 2 : 1,
          .down = kind == 3 ? 2 : 1,
          .tables = static_cast<Tables>(below(4)),
          .restart_interval = static_cast<unsigned>(below(3) == 0 ? 1 + below(20) : 0),
          .seed = static_cast<unsigned>(random())};
}

Picture JpegRecipe::picture() const {
  Picture picture = Picture::random(layout, seed);
  for (std::size_t i = layout.channels; i < picture.values.size() && content != Content::Noise; ++i) {
    const std::size_t x = i / layout.channels % layout.width;
    const std::size_t y = i / layout.channels / layout.width;
    const double wave = 0.5 + 0.4 * std::sin(0.1 * static_cast<double>(x * (1 + i % layout.channels) + y));
    double& value = picture.values[i];
    if (content == Content::Flat) {
      value = picture.values[i % layout.channels];
    } else {
      value = (x / 11 + y / 13) % 4 == 0 ? std::round(value) : std::round(255 * (wave + value / 30)) / 255;
    }
  }
  return picture;
}

std::string JpegRecipe::file() const {
  std::string pixels = picture().raw();
  Bytes buffer(8 * pixels.size() + 64 * (layout.width + layout.height) + 8192);
  std::uint8_t* start = buffer.data();
  unsigned long size = buffer.size();
  JpegState<jpeg_compress_struct> jpeg(on_error, on_message);
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.image_width = narrow<JDIMENSION>(layout.width);
  jpeg.image_height = narrow<JDIMENSION>(layout.height);
  jpeg.input_components = narrow<int>(layout.channels);
  jpeg.in_color_space = layout.has_colour() ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = across;
  jpeg.comp_info[0].v_samp_factor = down;
  jpeg.restart_interval = restart_interval;
  jpeg.optimize_coding = tables == Tables::Optimal ? TRUE : FALSE;
  std::mt19937 random(seed);
  for (int i = 0; i < 2 && tables == Tables::Random; ++i) {
    scramble(*jpeg.dc_huff_tbl_ptrs[i], random);
    scramble(*jpeg.ac_huff_tbl_ptrs[i], random);
  }
  for (int i = 0; i < jpeg.num_components && tables == Tables::Shared; ++i)
    jpeg.comp_info[i].dc_tbl_no = jpeg.comp_info[i].ac_tbl_no = 0;
  jpeg_start_compress(&jpeg, TRUE);
  for (std::size_t y = 0; y < layout.height; ++y) {
    JSAMPROW row = &mutable_bytes_of(std::span(pixels))[y * layout.row_bytes()];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  const std::string sequential(text_of({start, size}));
  return scans == Scans::One ? sequential : as_progressive(sequential, scans, seed);
}

std::string JpegRecipe::description() const {
  return fmt::format("{}x{}x{}, content {}, quality {}, sampling {}x{}, tables {}, restart {}", layout.width,
                     layout.height, layout.channels, static_cast<int>(content), quality, across, down,
                     static_cast<int>(tables), restart_interval);
}

}  // namespace gpuc::test

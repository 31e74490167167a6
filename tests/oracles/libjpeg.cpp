#include "oracles/libjpeg.hpp"

#include <random>

#include "io/codecs/libjpeg.hpp"
#include "jpeg/progressive.hpp"

namespace gpuc::test {
namespace {

[[noreturn]] void throw_jpeg_error(j_common_ptr state) { throw std::runtime_error(jpeg_message(state)); }

void ignore_jpeg_message(j_common_ptr /*state*/, int /*level*/) {}

struct CoefficientReader : JpegState<jpeg_decompress_struct> {
  explicit CoefficientReader(std::string_view file) : JpegState(throw_jpeg_error, ignore_jpeg_message) {
    jpeg_create_decompress(this);
    jpeg_mem_src(this, bytes_of(file).data(), file.size());
    jpeg_read_header(this, TRUE);
    planes = jpeg_read_coefficients(this);
  }

  jvirt_barray_ptr* planes = nullptr;
};

// Each component's coefficients are cut into bands, and each band's lowest bits are held back for later scans.
std::vector<jpeg_scan_info> random_progression(int components, std::mt19937& random) {
  std::vector<jpeg_scan_info> scans;
  const auto add_band = [&](jpeg_scan_info scan) {
    for (scan.Al = static_cast<int>(random() % 4); scan.Al >= 0; scan.Ah = scan.Al--) scans.push_back(scan);
  };
  const int together = 1 + static_cast<int>(random() % narrow<unsigned>(components));
  add_band({together, {components - together, components - together + 1, components - together + 2}});
  for (int component = 0; component < components - together; ++component) add_band({1, {component}});
  for (int component = components - 1; component >= 0; --component) {
    for (int first = 1; first < 64;) {
      const int last = std::min(first + static_cast<int>(random() % 80), 63);
      add_band({1, {component}, first, last});
      first = last + 1;
    }
  }
  return scans;
}

// Where each coefficient of the file's order lies in a block: the diagonals in turn, in alternate directions.
std::vector<std::size_t> zigzag_order() {
  std::vector<std::size_t> order;
  for (std::size_t diagonal = 0; diagonal < 15; ++diagonal) {
    for (std::size_t i = 0; i <= diagonal; ++i) {
      const std::size_t y = diagonal % 2 == 1 ? i : diagonal - i;
      if (y < 8 && diagonal - y < 8) order.push_back(8 * y + diagonal - y);
    }
  }
  return order;
}

}  // namespace

std::vector<std::int32_t> coefficients_of(std::string_view file) {
  CoefficientReader jpeg(file);
  std::vector<std::int32_t> all;
  for (int i = 0; i < jpeg.num_components; ++i) {
    const jpeg_component_info& component = jpeg.comp_info[i];
    const auto padded = [&](std::size_t blocks, int factor) {
      return jpeg.num_components == 1 ? blocks : round_up(blocks, narrow<std::size_t>(factor));
    };
    const std::size_t width = padded(component.width_in_blocks, component.h_samp_factor);
    for (JDIMENSION y = 0; y < padded(component.height_in_blocks, component.v_samp_factor); ++y) {
      JBLOCKROW row = *jpeg.mem->access_virt_barray(reinterpret_cast<j_common_ptr>(&jpeg), jpeg.planes[i], y, 1, FALSE);
      for (const JBLOCK& block : std::span(row, width)) all.insert(all.end(), std::begin(block), std::end(block));
    }
  }
  return all;
}

std::vector<std::int32_t> our_progressive_coefficients(std::string_view file) {
  const JpegHeader header = read_jpeg_header(bytes_of(file), {.max_pixels = 1 << 20});
  if (!header.progressive) return {};
  const jpeg::Frame frame(*header.progressive);
  std::vector<jpeg::BlockCoefficients> blocks(frame.blocks);
  if (!jpeg::decode_progressive(frame, bytes_of(file), blocks)) return {};
  const std::vector<std::size_t> order = zigzag_order();
  std::vector<std::int32_t> all(64 * blocks.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i / 64 * 64 + order[i % 64]] = blocks[i / 64][i % 64];
  return all;
}

std::string as_progressive(std::string_view file, Scans scans, unsigned seed) {
  CoefficientReader source(file);
  Bytes buffer(16 * file.size() + 64 * kibibyte);
  std::uint8_t* start = buffer.data();
  unsigned long size = buffer.size();
  JpegState<jpeg_compress_struct> jpeg(throw_jpeg_error, ignore_jpeg_message);
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg_copy_critical_parameters(&source, &jpeg);
  jpeg.restart_interval = source.restart_interval;
  jpeg_simple_progression(&jpeg);
  std::mt19937 random(seed);
  const std::vector<jpeg_scan_info> progression = random_progression(jpeg.num_components, random);
  if (scans == Scans::RandomProgression) {
    jpeg.scan_info = progression.data();
    jpeg.num_scans = narrow<int>(progression.size());
  }
  jpeg_write_coefficients(&jpeg, source.planes);
  jpeg_finish_compress(&jpeg);
  return std::string(text_of({start, size}));
}

}  // namespace gpuc::test

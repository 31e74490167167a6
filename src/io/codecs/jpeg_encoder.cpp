#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/jpeg_metadata.hpp"
#include "io/codecs/libjpeg.hpp"

namespace gpuc {
namespace {

// Passes libjpeg's output on, a bufferful at a time.
struct Destination : jpeg_destination_mgr {
  Destination(const ByteSink& to, std::size_t size) : jpeg_destination_mgr{}, sink(to), capacity(size) {
    init_destination = [](j_compress_ptr jpeg) { of(jpeg).flush(0); };
    empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      of(jpeg).flush(of(jpeg).capacity);
      return TRUE;
    };
    term_destination = [](j_compress_ptr jpeg) { of(jpeg).flush(of(jpeg).capacity - jpeg->dest->free_in_buffer); };
  }

  static Destination& of(j_compress_ptr jpeg) { return *static_cast<Destination*>(jpeg->dest); }

  void flush(std::size_t size) {
    if (size > 0) sink(buffer.bytes().first(size));
    next_output_byte = buffer.bytes().data();
    free_in_buffer = capacity;
  }

  const ByteSink& sink;
  std::size_t capacity;
  HostBuffer buffer{capacity};
};

void set_quantisation(jpeg_compress_struct& jpeg, const Image& image, const EncodeOptions& options) {
  if (options.quality || !image.jpeg || !image.jpeg->has_quantisation)
    return jpeg_set_quality(&jpeg, options.quality.value_or(EncodeOptions::default_quality), TRUE);
  const auto& components = image.jpeg->components;
  for (int i = 0; i < jpeg.num_components; ++i) {
    const int slot = i == 2 && components[2].quantisation == components[1].quantisation ? 1 : i;
    jpeg_add_quant_table(&jpeg, slot, components.at(narrow<std::size_t>(i)).quantisation.data(), 100, TRUE);
    jpeg.comp_info[i].quant_tbl_no = slot;
  }
}

void set_sampling(jpeg_compress_struct& jpeg, const Image& image, const EncodeOptions& options) {
  if (jpeg.num_components == 1) return;
  if (options.subsampling || !image.jpeg) {
    const Subsampling subsampling = options.subsampling.value_or(Subsampling::Quartered);
    jpeg.comp_info[0].h_samp_factor = subsampling == Subsampling::Full ? 1 : 2;
    jpeg.comp_info[0].v_samp_factor = subsampling == Subsampling::Quartered ? 2 : 1;
    return;
  }
  int blocks = 0;
  for (const JpegCoding::Component& component : image.jpeg->components) blocks += component.across * component.down;
  const bool reusable = image.jpeg->has_sampling && blocks <= C_MAX_BLOCKS_IN_MCU;
  for (std::size_t i = 0; i < image.jpeg->components.size(); ++i) {
    jpeg.comp_info[i].h_samp_factor = reusable ? image.jpeg->components.at(i).across : 1;
    jpeg.comp_info[i].v_samp_factor = reusable ? image.jpeg->components.at(i).down : 1;
  }
}

void set_huffman_tables(jpeg_compress_struct& jpeg, const JpegScan& scan) {
  const auto set = [](const HuffmanTable& table, JHUFF_TBL& theirs) {
    std::ranges::copy(table.counts, &theirs.bits[1]);
    std::ranges::copy(table.symbols, &theirs.huffval[0]);
  };
  for (std::size_t i = 0; i < scan.components.size(); ++i) {
    set(scan.components[i].dc, *jpeg.dc_huff_tbl_ptrs[jpeg.comp_info[i].dc_tbl_no]);
    set(scan.components[i].ac, *jpeg.ac_huff_tbl_ptrs[jpeg.comp_info[i].ac_tbl_no]);
  }
}

[[noreturn]] void on_writing_error(j_common_ptr state) { fail("cannot write JPEG: {}", jpeg_message(state)); }

void ignore_message(j_common_ptr /*state*/, int /*level*/) {}

// Writes the segments of metadata.
void start_writing(jpeg_compress_struct& jpeg, Destination& destination, const Image& image, const PixelLayout& layout,
                   const EncodeOptions& options, const JpegScan* tables = nullptr) {
  jpeg_create_compress(&jpeg);
  jpeg.dest = &destination;
  jpeg.image_width = narrow<JDIMENSION>(layout.width);
  jpeg.image_height = narrow<JDIMENSION>(layout.height);
  jpeg.input_components = narrow<int>(layout.channels);
  jpeg.in_color_space = layout.has_colour() ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  set_quantisation(jpeg, image, options);
  set_sampling(jpeg, image, options);
  jpeg.optimize_coding = options.optimize ? TRUE : FALSE;
  if (options.progressive) jpeg_simple_progression(&jpeg);
  if (tables) set_huffman_tables(jpeg, *tables);
  if (const auto& dots = image.metadata.dots_per_inch) {
    jpeg.density_unit = 1;
    jpeg.X_density = static_cast<UINT16>(std::clamp(std::round((*dots)[0]), 1.0, 65535.0));
    jpeg.Y_density = static_cast<UINT16>(std::clamp(std::round((*dots)[1]), 1.0, 65535.0));
  }

  jpeg_start_compress(&jpeg, TRUE);
  for (const JpegSegment& segment : jpeg_segments_of(image.metadata)) {
    jpeg_write_marker(&jpeg, segment.marker, segment.data.data(), narrow<unsigned>(segment.data.size()));
  }
}

class JpegEncoder final : public StripEncoder {
 public:
  JpegEncoder(const Image& image, const PixelLayout& layout, const EncodeOptions& options, ByteSink sink)
      : row_bytes_(layout.row_bytes()), sink_(std::move(sink)) {
    start_writing(jpeg_, destination_, image, layout, options);
  }

  // libjpeg takes any number of rows.
  std::size_t strip_rows() const override { return ceil_div(256 * kibibyte, row_bytes_); }

  std::function<void()> encode(std::size_t /*top*/, ByteView /*above*/, ByteView rows) override {
    return [this, rows] { write(rows); };
  }

  void write(ByteView rows) {
    std::vector<JSAMPROW> starts(rows.size() / row_bytes_);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): libjpeg only reads them.
    for (std::size_t y = 0; y < starts.size(); ++y) starts[y] = const_cast<JSAMPROW>(&rows[y * row_bytes_]);
    jpeg_write_scanlines(&jpeg_, starts.data(), narrow<JDIMENSION>(starts.size()));
    if (jpeg_.next_scanline == jpeg_.image_height) jpeg_finish_compress(&jpeg_);
  }

 private:
  std::size_t row_bytes_;
  ByteSink sink_;
  Destination destination_{sink_, 256 * kibibyte};
  JpegState<jpeg_compress_struct> jpeg_{on_writing_error, ignore_message};
};

}  // namespace

std::optional<JpegPreamble> jpeg_preamble(const Image& image, const PixelLayout& layout, EncodeOptions options,
                                          const JpegScan* tables) {
  if (options.progressive) return std::nullopt;
  options.optimize = false;
  Bytes bytes;
  const ByteSink sink = [&](ByteView part) { append(bytes, part); };
  Destination destination(sink, 4 * kibibyte);
  JpegState<jpeg_compress_struct> jpeg(on_writing_error, ignore_message);
  start_writing(jpeg, destination, image, layout, options, tables);
  std::optional<JpegScan> scan = scan_of(jpeg);
  if (!scan) return std::nullopt;
  jpeg_write_scanlines(&jpeg, nullptr, 0);  // This brings out the last of the headers.
  destination.term_destination(&jpeg);
  return JpegPreamble{std::move(bytes), *std::move(scan)};
}

std::unique_ptr<StripEncoder> jpeg_strip_encoder(const Image& image, const PixelLayout& layout,
                                                 const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<JpegEncoder>(image, layout, options, std::move(sink));
}

void encode_jpeg(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  JpegEncoder(image, image.layout(), options, sink).write(image.pixels.bytes());
}

}  // namespace gpuc

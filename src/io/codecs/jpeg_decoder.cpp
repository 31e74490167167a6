#include <algorithm>

#include "base/fail.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/jpeg_attachments.hpp"
#include "io/codecs/jpeg_ending.hpp"
#include "io/codecs/jpeg_metadata.hpp"
#include "io/codecs/libjpeg.hpp"

namespace gpuc {
namespace {

// on_message counts only the warning that the file has ended.
bool has_run_out(const jpeg_error_mgr& errors) { return errors.num_warnings > 0; }

[[noreturn]] void on_error(j_common_ptr state) {
  if (has_run_out(*state->err)) fail("damaged JPEG: the file is cut short");
  const int detail = state->err->msg_parm.i[0];
  switch (state->err->msg_code) {
    case JERR_BAD_PRECISION:
      fail("{}-bit JPEG is not supported", detail);
    case JERR_SOF_UNSUPPORTED:
      fail("{} JPEG is not supported", detail % 4 == 3 ? "lossless" : "hierarchical");
    case JERR_EMPTY_IMAGE:
      fail("delayed-height (DNL) JPEG is not supported: its header gives no size");
    case JERR_OUT_OF_MEMORY:
      fail("out of memory");
    case JWRN_JPEG_EOF:
      fail("damaged JPEG: the file is cut short");
    default:
      fail("damaged JPEG: {}", jpeg_message(state));
  }
}

// libjpeg decodes damaged data as best it can, and only warns. So a warning is an error, unless the pixels are right.
void on_message(j_common_ptr state, int level) {
  if (level >= 0) return;
  const int code = state->err->msg_code;
  if (code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
  const auto* decoder = reinterpret_cast<j_decompress_ptr>(state);
  // Cameras pad with zeros. Other bytes left over from a scan mean that the decoder lost its place.
  if (code == JWRN_EXTRANEOUS_DATA && (decoder->input_scan_number == 0 || decoder->src->next_input_byte[-1] == 0))
    return;
  // The Huffman decoder reads ahead, and warns again if it lacked a bit that it needed. The arithmetic one cannot tell.
  if (code == JWRN_JPEG_EOF && decoder->input_scan_number > 0 && !decoder->arith_code) {
    ++state->err->num_warnings;
    return;
  }
  on_error(state);
}

std::vector<JpegSegment> saved_segments(const jpeg_decompress_struct& jpeg) {
  std::vector<JpegSegment> segments;
  for (jpeg_saved_marker_ptr saved = jpeg.marker_list; saved; saved = saved->next) {
    segments.push_back({saved->marker, to_bytes({saved->data, saved->data_length})});
  }
  return segments;
}

Metadata read_metadata(const jpeg_decompress_struct& jpeg, const std::vector<JpegSegment>& segments) {
  Metadata metadata = metadata_of(segments);
  if (jpeg.density_unit == 1 || jpeg.density_unit == 2) {
    const double scale = jpeg.density_unit == 1 ? 1 : 2.54;
    metadata.dots_per_inch = {jpeg.X_density * scale, jpeg.Y_density * scale};
  }
  return metadata;
}

// Until the component's first scan, that is whatever stands in its slot. Null if nothing does.
const JQUANT_TBL* quantisation_of(const jpeg_decompress_struct& jpeg, const jpeg_component_info& component) {
  if (component.quant_table) return component.quant_table;
  return component.quant_tbl_no < NUM_QUANT_TBLS ? jpeg.quant_tbl_ptrs[component.quant_tbl_no] : nullptr;
}

std::optional<JpegCoding> coding_of(const jpeg_decompress_struct& jpeg) {
  JpegCoding coding{.has_sampling = jpeg.jpeg_color_space == JCS_YCbCr};
  for (std::size_t i = 0; i < coding.components.size(); ++i) {
    const jpeg_component_info& component = jpeg.comp_info[std::min(narrow<int>(i), jpeg.num_components - 1)];
    const JQUANT_TBL* table = quantisation_of(jpeg, component);
    if (!table) return std::nullopt;
    coding.components.at(i) = {.across = component.h_samp_factor, .down = component.v_samp_factor};
    std::ranges::copy(table->quantval, coding.components.at(i).quantisation.begin());
  }
  return coding;
}

ByteView unread(const jpeg_decompress_struct& jpeg) { return {jpeg.src->next_input_byte, jpeg.src->bytes_in_buffer}; }

// By now libjpeg has checked the tables, and stands at the first byte of the scan if that is the only one.
std::optional<JpegScan> only_scan(jpeg_decompress_struct& jpeg) {
  if (jpeg.arith_code || jpeg_has_multiple_scans(&jpeg)) return std::nullopt;
  for (int i = 0; i < jpeg.num_components; ++i) {
    if (jpeg.cur_comp_info[i] != &jpeg.comp_info[i]) return std::nullopt;
  }
  return scan_of(jpeg);
}

bool has_every_component(const jpeg_decompress_struct& jpeg) {
  return std::all_of(jpeg.comp_info, jpeg.comp_info + jpeg.num_components,
                     [](const jpeg_component_info& component) { return component.quant_table != nullptr; });
}

bool has_every_bit(const jpeg_decompress_struct& jpeg) {
  for (int i = 0; jpeg.progressive_mode && i < jpeg.num_components; ++i) {
    if (std::ranges::count(jpeg.coef_bits[i], 0) != DCTSIZE2) return false;
  }
  return has_every_component(jpeg);
}

// Reads scans until the picture is complete, and gives what follows them. A progressive file may also end sooner.
ByteView read_scans(jpeg_decompress_struct& jpeg) {
  for (ByteView scan = unread(jpeg);;) {
    const int status = jpeg_consume_input(&jpeg);
    if (status == JPEG_SCAN_COMPLETED && has_every_bit(jpeg)) return trailer_after_last_block(jpeg, scan);
    if (status != JPEG_REACHED_SOS && status != JPEG_REACHED_EOI) continue;
    if (has_run_out(*jpeg.err)) fail("damaged JPEG: the file is cut short");
    scan = unread(jpeg);
    if (status == JPEG_REACHED_SOS) continue;
    if (!has_every_component(jpeg)) fail("damaged JPEG: the file is cut short: a colour component has no scan");
    return scan;
  }
}

void read_scanlines(jpeg_decompress_struct& jpeg, MutableBytes into) {
  const std::size_t row_bytes = jpeg.output_width * narrow<std::size_t>(jpeg.output_components);
  std::vector<JSAMPROW> rows(into.size() / row_bytes);
  for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = &into[y * row_bytes];
  for (std::size_t done = 0; done < rows.size();)
    done += jpeg_read_scanlines(&jpeg, &rows[done], narrow<JDIMENSION>(rows.size() - done));
}

struct DecodedScan {
  Array pixels;
  ByteView trailer;  // What follows the end-of-image marker.
};

DecodedScan decode_with_libjpeg(jpeg_decompress_struct& jpeg, const DecodeOptions& options) {
  const ByteView first_scan = unread(jpeg);
  ByteView trailer;
  if (jpeg.buffered_image) {
    trailer = read_scans(jpeg);
    jpeg_start_output(&jpeg, jpeg.input_scan_number);
  }
  Array pixels = options.make_pixels({jpeg.image_width, jpeg.image_height, narrow<std::size_t>(jpeg.num_components)});
  read_scanlines(jpeg, pixels.bytes());
  return {std::move(pixels), jpeg.buffered_image ? trailer : trailer_after_last_block(jpeg, first_scan)};
}

// Reads up to the first scan.
JpegHeader start_reading(jpeg_decompress_struct& jpeg, ByteView file, const DecodeOptions& options) {
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  for (int marker = JpegSegment::app1; marker <= JpegSegment::app15; ++marker) jpeg_save_markers(&jpeg, marker, 0xffff);
  jpeg_save_markers(&jpeg, JpegSegment::comment, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  if (jpeg.data_precision != 8) fail("{}-bit JPEG is not supported", jpeg.data_precision);
  if (jpeg.out_color_space == JCS_UNKNOWN) fail("JPEG with {} components is not supported", jpeg.num_components);

  options.check_size(jpeg.image_width, jpeg.image_height);
  // Huffman coding spends at least a bit on each block. Arithmetic coding has no such floor.
  const std::size_t blocks = std::size_t{jpeg.comp_info[0].width_in_blocks} * jpeg.comp_info[0].height_in_blocks;
  require_pixel_data("JPEG", jpeg.image_width, jpeg.image_height, jpeg.arith_code ? 0 : blocks / 8, file);
  const std::vector<JpegSegment> segments = saved_segments(jpeg);
  // Unbuffered, libjpeg would read every scan at once, and insist on the end marker.
  jpeg.buffered_image = jpeg_has_multiple_scans(&jpeg);
  return {.image = {.metadata = read_metadata(jpeg, segments),
                    .format = ImageFormat::Jpeg,
                    .colour = {jpeg.out_color_space == JCS_CMYK ? ColourModel::Cmyk : ColourModel::Rgb}},
          .multi_picture_index = to_bytes(multi_picture_index(segments)),
          .foreign_bytes = foreign_bytes_in(segments)};
}

}  // namespace

void JpegHeader::note_trailer(ByteView trailer) {
  note_jpeg_attachments(image, multi_picture_index, trailer);
  image.note_foreign_data(foreign_bytes);
}

JpegHeader read_jpeg_header(ByteView file, const DecodeOptions& options) {
  JpegState<jpeg_decompress_struct> jpeg(on_error, on_message);
  JpegHeader header = start_reading(jpeg, file, options);
  header.layout = {jpeg.image_width, jpeg.image_height, narrow<std::size_t>(jpeg.num_components)};
  if (jpeg.buffered_image) {
    header.image.jpeg = coding_of(jpeg);
    const bool has_tables = header.image.jpeg && jpeg.num_components <= 3;
    if (jpeg.progressive_mode && !jpeg.arith_code && has_tables) header.progressive = scan_of(jpeg);
    return header;
  }
  jpeg_start_decompress(&jpeg);
  header.image.jpeg = coding_of(jpeg);
  header.scan = only_scan(jpeg);
  header.scan_bytes = unread(jpeg);
  return header;
}

// What follows the picture must be known before it is decoded, so only a scan that ends as it should will do.
std::optional<DescribedImage> describe_jpeg(ByteView file, const DecodeOptions& options) {
  JpegHeader header = read_jpeg_header(file, options);
  if (header.scan_bytes.empty() || header.image.colour.model == ColourModel::Cmyk) return std::nullopt;
  const std::optional<ByteView> trailer = trailer_after_scan(header.scan_bytes);
  if (!trailer) return std::nullopt;
  header.note_trailer(*trailer);
  return DescribedImage{std::move(header.image), header.layout};
}

RowDecoder jpeg_rows(ByteView file, const RowOptions& options) {
  const auto jpeg = std::make_shared<JpegState<jpeg_decompress_struct>>(on_error, on_message);
  jpeg_create_decompress(jpeg.get());
  jpeg_mem_src(jpeg.get(), file.data(), file.size());
  jpeg_read_header(jpeg.get(), TRUE);
  if (options.halves) jpeg->scale_denom = 2;
  jpeg_start_decompress(jpeg.get());
  return [jpeg, scan = unread(*jpeg)](MutableBytes rows) {
    read_scanlines(*jpeg, rows);
    if (jpeg->output_scanline == jpeg->output_height) trailer_after_last_block(*jpeg, scan);
  };
}

Image decode_jpeg(ByteView file, const DecodeOptions& options) {
  JpegState<jpeg_decompress_struct> jpeg(on_error, on_message);
  JpegHeader header = start_reading(jpeg, file, options);
  if (options.header_only) {
    header.image.pixels =
        options.make_pixels({jpeg.image_width, jpeg.image_height, narrow<std::size_t>(jpeg.num_components)});
    return std::move(header.image);
  }
  jpeg_start_decompress(&jpeg);
  const DecodedScan scan = decode_with_libjpeg(jpeg, options);
  header.note_trailer(scan.trailer);
  Image image = std::move(header.image);
  image.pixels = scan.pixels;
  image.jpeg = coding_of(jpeg);
  // CMYK JPEG stores the ink inverted, after Photoshop's example.
  if (image.colour.model == ColourModel::Cmyk) {
    for (std::uint8_t& sample : image.pixels.bytes()) sample = static_cast<std::uint8_t>(~sample);
  }
  return image;
}

}  // namespace gpuc

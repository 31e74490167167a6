#include <algorithm>

#include "base/fail.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/jpeg_metadata.hpp"
#include "formats/image/libjpeg.hpp"

namespace gpuc {
namespace {

[[noreturn]] void on_error(j_common_ptr state) {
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

// libjpeg paints over damage and merely warns. Only the warnings that leave the pixels right are let through.
void on_message(j_common_ptr state, int level) {
  if (level >= 0) return;
  const int code = state->err->msg_code;
  if (code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
  if (code == JWRN_EXTRANEOUS_DATA) {
    // Cameras pad with zeros. Other bytes left over from a scan mean that the decoder lost its place.
    const auto* decoder = reinterpret_cast<j_decompress_ptr>(state);
    if (decoder->input_scan_number == 0 || decoder->src->next_input_byte[-1] == 0) return;
  }
  on_error(state);
}

Metadata read_metadata(const jpeg_decompress_struct& jpeg) {
  std::vector<JpegSegment> segments;
  for (jpeg_saved_marker_ptr saved = jpeg.marker_list; saved; saved = saved->next) {
    segments.push_back({saved->marker, to_bytes({saved->data, saved->data_length})});
  }
  Metadata metadata = metadata_of(segments);
  if (jpeg.density_unit == 1 || jpeg.density_unit == 2) {
    const double scale = jpeg.density_unit == 1 ? 1 : 2.54;
    metadata.dots_per_inch = {jpeg.X_density * scale, jpeg.Y_density * scale};
  }
  return metadata;
}

// Cameras append previews and gain maps as whole JPEG files, and list them in a multi-picture segment.
bool announces_attachments(const jpeg_decompress_struct& jpeg) {
  for (jpeg_saved_marker_ptr saved = jpeg.marker_list; saved; saved = saved->next) {
    if (saved->marker == JpegSegment::app2 && starts_with({saved->data, saved->data_length}, "MPF")) return true;
  }
  return false;
}

std::optional<JpegCoding> coding_of(const jpeg_decompress_struct& jpeg) {
  JpegCoding coding{.has_sampling = jpeg.jpeg_color_space == JCS_YCbCr};
  for (std::size_t i = 0; i < coding.components.size(); ++i) {
    const jpeg_component_info& component = jpeg.comp_info[std::min(narrow<int>(i), jpeg.num_components - 1)];
    if (!component.quant_table) return std::nullopt;
    coding.components.at(i) = {.across = component.h_samp_factor, .down = component.v_samp_factor};
    std::ranges::copy(component.quant_table->quantval, coding.components.at(i).quantisation.begin());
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

DecodedScan decode_with_libjpeg(jpeg_decompress_struct& jpeg, const DecodeOptions& options) {
  Pixels pixels = options.make_pixels({jpeg.image_width, jpeg.image_height, narrow<std::size_t>(jpeg.num_components)});
  std::vector<JSAMPROW> rows(jpeg.output_height);
  for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = pixels.row(y).data();
  while (jpeg.output_scanline < jpeg.output_height) {
    jpeg_read_scanlines(&jpeg, &rows[jpeg.output_scanline], jpeg.output_height - jpeg.output_scanline);
  }
  jpeg_finish_decompress(&jpeg);
  return {std::move(pixels), unread(jpeg)};
}

}  // namespace

Image decode_jpeg(ByteView file, const DecodeOptions& options) {
  JpegState<jpeg_decompress_struct> jpeg(on_error, on_message);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  for (const int marker : {JpegSegment::app1, JpegSegment::app2, JpegSegment::app13, JpegSegment::comment}) {
    jpeg_save_markers(&jpeg, marker, 0xffff);
  }
  jpeg_read_header(&jpeg, TRUE);
  if (jpeg.data_precision != 8) fail("{}-bit JPEG is not supported", jpeg.data_precision);
  if (jpeg.out_color_space == JCS_UNKNOWN) fail("JPEG with {} components is not supported", jpeg.num_components);

  options.check_size(jpeg.image_width, jpeg.image_height);
  // Huffman coding spends at least a bit on each block. Arithmetic coding has no such floor.
  const std::size_t blocks = std::size_t{jpeg.comp_info[0].width_in_blocks} * jpeg.comp_info[0].height_in_blocks;
  require_pixel_data("JPEG", jpeg.image_width, jpeg.image_height, jpeg.arith_code ? 0 : blocks / 8, file);
  Image image{.metadata = read_metadata(jpeg), .format = ImageFormat::Jpeg, .cmyk = jpeg.out_color_space == JCS_CMYK};
  jpeg_start_decompress(&jpeg);
  image.jpeg = coding_of(jpeg);
  const bool has_attachments = announces_attachments(jpeg);

  std::optional<DecodedScan> scan =
      options.decode_scan ? options.decode_scan(only_scan(jpeg), unread(jpeg)) : std::nullopt;
  if (!scan) scan = decode_with_libjpeg(jpeg, options);
  image.pixels = std::move(scan->pixels);
  if (!has_attachments && starts_with(scan->trailer, "\xff\xd8\xff")) {
    image.warnings.emplace_back("it has more frames; only the first is used, as streams must be PPM, PAM, PNG or raw");
  }
  // CMYK JPEG stores the ink inverted, after Photoshop's example.
  if (image.cmyk) {
    for (std::uint8_t& sample : image.pixels.bytes()) sample = static_cast<std::uint8_t>(~sample);
  }
  return image;
}

}  // namespace gpuc

// HEIC, through libheif. It is read only.

#include <algorithm>

#include <libheif/heif.h>

#include "base/late_function.hpp"
#include "base/text.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/boxes.hpp"
#include "io/codecs/codec.hpp"
#include "io/metadata/iptc.hpp"

#define HEIF(name) GPUC_LATE(libheif, heif_##name)

namespace gpuc {
namespace {

constexpr LateLibrary libheif{"libheif.so.1", "HEIC needs libheif; install the package libheif1, or libheif"};

void check_heif(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  const std::string cause = lower_case(trim(error.message));
  if (error.subcode == heif_suberror_Unsupported_codec || cause.find("plugin") != std::string::npos)
    fail("libheif has no decoder for it; for HEIC, install the package libheif-plugin-libde265 ({})", cause);
  fail("{} HEIF: {}", error.code == heif_error_Unsupported_feature ? "unsupported" : "damaged", cause);
}

// The primary one first.
std::vector<heif_item_id> heif_pictures(heif_context* context) {
  std::vector<heif_item_id> ids(narrow<std::size_t>(HEIF(context_get_number_of_top_level_images)(context)));
  HEIF(context_get_list_of_top_level_image_IDs)(context, ids.data(), narrow<int>(ids.size()));
  heif_item_id primary = 0;
  check_heif(HEIF(context_get_primary_image_ID)(context, &primary));
  std::erase(ids, primary);
  ids.insert(ids.begin(), primary);
  return ids;
}

Metadata heif_metadata(const heif_image_handle* handle) {
  // libheif has turned the pixels as the container says. The same turn in EXIF is only for information.
  Metadata metadata{.orientation = 1};
  metadata.icc.resize(HEIF(image_handle_get_raw_color_profile_size)(handle));
  if (!metadata.icc.empty()) check_heif(HEIF(image_handle_get_raw_color_profile)(handle, metadata.icc.data()));

  std::vector<heif_item_id> ids(narrow<std::size_t>(HEIF(image_handle_get_number_of_metadata_blocks)(handle, nullptr)));
  HEIF(image_handle_get_list_of_metadata_block_IDs)(handle, nullptr, ids.data(), narrow<int>(ids.size()));
  for (const heif_item_id id : ids) {
    Bytes data(HEIF(image_handle_get_metadata_size)(handle, id));
    if (data.empty()) continue;
    check_heif(HEIF(image_handle_get_metadata)(handle, id, data.data()));
    const std::string_view type = HEIF(image_handle_get_metadata_type)(handle, id);
    const std::string_view content = HEIF(image_handle_get_metadata_content_type)(handle, id);
    if (type == "Exif") metadata.exif = exif_after_offset(data);
    if (type == "iptc") metadata.iptc = unwrap_iptc(data);
    if (content == "application/rdf+xml")
      metadata.xmp = text_of(data).substr(0, text_of(data).find_last_not_of('\0') + 1);
  }
  return metadata;
}

void read_heif_nclx(const heif_image_handle* handle, ByteView file, Metadata& metadata) {
  heif_color_profile_nclx* codes = nullptr;
  if (HEIF(image_handle_get_nclx_color_profile)(handle, &codes).code != heif_error_Ok) return;
  const Owned<heif_color_profile_nclx> owned(codes, HEIF(nclx_color_profile_free));
  declare_nclx(codes->color_primaries, codes->transfer_characteristics, file, metadata);
}

// Older versions of libheif do not say, so this looks at the format of every coded picture in the file.
bool is_monochrome_heif(ByteView file) {
  constexpr std::size_t chroma_format_at = 16;
  const std::vector<ByteView> configurations = boxes_at(file, "meta/iprp/ipco/hvcC");
  return !configurations.empty() && std::ranges::all_of(configurations, [](ByteView box) {
    return box.size() > chroma_format_at && (box[chroma_format_at] & 3) == 0;
  });
}

heif_chroma interleaved_format(const PixelLayout& layout) {
  if (layout.depth == Depth::U8) return layout.has_alpha() ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
  return layout.has_alpha() ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
}

// Grey keeps one of the three colours. Deep samples are stretched to 16 bits.
void copy_heif_row(const std::uint8_t* from, unsigned maximum, const PixelLayout& layout, MutableBytes row) {
  if (layout.depth == Depth::U8 && layout.has_colour()) {
    std::copy_n(from, row.size(), row.begin());
    return;
  }
  const std::size_t given = layout.has_alpha() ? 4 : 3;
  for (std::size_t x = 0, out = 0; x < layout.width; ++x) {
    for (std::size_t channel = 0; channel < layout.channels; ++channel, ++out) {
      const std::size_t at = x * given + (layout.channels == 2 ? 3 * channel : channel);
      if (layout.depth == Depth::U8) {
        row[out] = from[at];
      } else {
        const unsigned value = std::min<unsigned>(from[2 * at] + 256U * from[2 * at + 1], maximum);
        mutable_view_as<std::uint16_t>(row)[out] = static_cast<std::uint16_t>((value * 0xffff + maximum / 2) / maximum);
      }
    }
  }
}

Array decode_heif_pixels(const heif_image_handle* handle, PixelLayout layout, const DecodeOptions& options) {
  heif_image* decoded = nullptr;
  const heif_error error =
      HEIF(decode_image)(handle, &decoded, heif_colorspace_RGB, interleaved_format(layout), nullptr);
  const Owned<const heif_image> owned(decoded, HEIF(image_release));
  check_heif(error);
  int stride = 0;
  const std::uint8_t* plane = HEIF(image_get_plane_readonly)(decoded, heif_channel_interleaved, &stride);
  const int bits = HEIF(image_get_bits_per_pixel_range)(decoded, heif_channel_interleaved);
  if (!plane || bits < 8 || bits > 16 || (bits == 8) != (layout.depth == Depth::U8))
    fail("damaged HEIF: its pixels are not of the depth that it declares");
  layout.width = narrow<std::size_t>(HEIF(image_get_width)(decoded, heif_channel_interleaved));
  layout.height = narrow<std::size_t>(HEIF(image_get_height)(decoded, heif_channel_interleaved));
  Array pixels = options.make_pixels(layout);
  for (std::size_t y = 0; y < layout.height; ++y)
    copy_heif_row(plane + y * narrow<std::size_t>(stride), (1U << bits) - 1, layout, pixels.row(y));
  if (layout.has_alpha() && HEIF(image_handle_is_premultiplied_alpha)(handle) != 0) divide_by_alpha(pixels);
  return pixels;
}

}  // namespace

Image decode_heif(ByteView file, const DecodeOptions& options) {
  [[maybe_unused]] static const heif_error started = HEIF(init)(nullptr);
  Image image{.format = ImageFormat::Heif};
  if (!options.header_only) check_boxes(file, "HEIF", image);
  const Owned<heif_context> context(HEIF(context_alloc)(), HEIF(context_free));
  HEIF(context_set_max_decoding_threads)(context.get(), options.threads > 1 ? narrow<int>(options.threads) : 0);
  check_heif(HEIF(context_read_from_memory_without_copy)(context.get(), file.data(), file.size(), nullptr));

  const std::vector<heif_item_id> pictures = heif_pictures(context.get());
  heif_image_handle* handle = nullptr;
  check_heif(HEIF(context_get_image_handle)(context.get(), pictures.at(options.frame_among(pictures.size())), &handle));
  const Owned<const heif_image_handle> owned(handle, HEIF(image_handle_release));
  image.note_frames(pictures.size(), "pictures", options.frame.has_value());
  image.metadata = heif_metadata(handle);
  read_heif_nclx(handle, file, image.metadata);
  if (HEIF(image_handle_get_number_of_auxiliary_images)(handle, LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
    image.omissions.emplace_back("its depth or gain map");

  const int bits = HEIF(image_handle_get_luma_bits_per_pixel)(handle);
  if (bits < 8 || bits > 16) fail("damaged HEIF: it does not declare its depth");
  const bool has_alpha = HEIF(image_handle_has_alpha_channel)(handle) != 0;
  const PixelLayout layout{narrow<std::size_t>(std::max(HEIF(image_handle_get_width)(handle), 0)),
                           narrow<std::size_t>(std::max(HEIF(image_handle_get_height)(handle), 0)),
                           (is_monochrome_heif(file) ? 1U : 3U) + (has_alpha ? 1U : 0U),
                           bits > 8 ? Depth::U16 : Depth::U8};
  options.check_size(layout.width, layout.height);
  if (bits > 8) image.maximum = (1 << bits) - 1;
  image.pixels = options.header_only ? options.make_pixels(layout) : decode_heif_pixels(handle, layout, options);
  return image;
}

}  // namespace gpuc

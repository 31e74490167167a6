#include "io/codecs/jpeg_metadata.hpp"

#include <algorithm>
#include <map>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/image.hpp"
#include "io/metadata/iptc.hpp"
#include "io/metadata/xmp.hpp"

namespace gpuc {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_segment = 65533;
constexpr std::size_t digest_size = 32;

struct Kind {
  int marker;
  std::string_view prefix;

  std::size_t room() const { return max_segment - prefix.size(); }

  bool matches(const JpegSegment& segment) const {
    return segment.marker == marker && starts_with(segment.data, prefix);
  }

  std::vector<ByteView> find(const std::vector<JpegSegment>& segments) const {
    std::vector<ByteView> found;
    for (const JpegSegment& segment : segments) {
      if (matches(segment)) found.push_back(ByteView(segment.data).subspan(prefix.size()));
    }
    return found;
  }

  // Adds as many segments as `payload` needs. `header(offset, size of a piece)` gives what follows the prefix in each.
  template <class Header>
  void add(std::vector<JpegSegment>& segments, ByteView payload, const Header& header) const {
    const std::size_t piece = room() - header(0, max_segment).size();
    for (std::size_t offset = 0; offset < payload.size(); offset += piece) {
      Bytes& data = segments.emplace_back(JpegSegment{marker, to_bytes(bytes_of(prefix))}).data;
      append(data, header(offset, piece));
      append(data, payload.subspan(offset, std::min(piece, payload.size() - offset)));
    }
  }

  void add(std::vector<JpegSegment>& segments, ByteView payload) const {
    add(segments, payload, [](std::size_t, std::size_t) { return Bytes(); });
  }
};

constexpr Kind exif_kind{JpegSegment::app1, "Exif\0\0"sv};
constexpr Kind xmp_kind{JpegSegment::app1, "http://ns.adobe.com/xap/1.0/\0"sv};
constexpr Kind xmp_extension_kind{JpegSegment::app1, "http://ns.adobe.com/xmp/extension/\0"sv};
constexpr Kind icc_kind{JpegSegment::app2, "ICC_PROFILE\0"sv};
constexpr Kind photoshop_kind{JpegSegment::app13, "Photoshop 3.0\0"sv};
constexpr Kind multi_picture_kind{JpegSegment::app2, "MPF\0"sv};
constexpr Kind comment_kind{JpegSegment::comment, ""};

Bytes in_order(const std::map<std::size_t, ByteView>& pieces) {
  Bytes whole;
  for (const auto& [position, piece] : pieces) append(whole, piece);
  return whole;
}

std::string read_xmp(const std::vector<JpegSegment>& segments) {
  const std::vector<ByteView> packets = xmp_kind.find(segments);
  if (packets.empty()) return {};
  std::optional<Xmp> main = Xmp::parse(text_of(packets[0]));
  const std::string digest = main ? main->extension_digest().value_or("") : "";
  std::map<std::size_t, ByteView> pieces;
  for (const ByteView segment : xmp_extension_kind.find(segments)) {
    if (segment.size() < digest_size + 8 || text_of(segment.first(digest_size)) != digest) continue;
    ByteReader reader(segment.subspan(digest_size + 4));
    const std::size_t offset = reader.read<std::uint32_t>();
    pieces[offset] = reader.rest();
  }
  const std::optional<Xmp> extension = Xmp::parse(text_of(in_order(pieces)));
  if (!extension) return std::string(text_of(packets[0]));
  main->merge_extension(*extension);
  return main->serialise();
}

void write_xmp(std::vector<JpegSegment>& segments, const std::string& packet) {
  if (packet.size() <= xmp_kind.room()) return xmp_kind.add(segments, bytes_of(packet));
  std::optional<Xmp> main = Xmp::parse(packet);
  const Xmp::Extension extension = main ? main->split_extension(xmp_kind.room()) : Xmp::Extension();
  if (!main || main->serialise().size() > xmp_kind.room())
    fail("its XMP is too large for JPEG; --metadata copyright or none drops it");
  xmp_kind.add(segments, bytes_of(main->serialise()));
  xmp_extension_kind.add(segments, bytes_of(extension.packet), [&](std::size_t offset, std::size_t) {
    Bytes header = to_bytes(bytes_of(extension.digest));
    append_integer(header, narrow<std::uint32_t>(extension.packet.size()));
    append_integer(header, narrow<std::uint32_t>(offset));
    return header;
  });
}

// Each segment starts with its number and the number of segments, in a byte each.
void write_icc(std::vector<JpegSegment>& segments, const Bytes& profile) {
  icc_kind.add(segments, profile, [&](std::size_t offset, std::size_t piece) {
    const std::size_t count = ceil_div(profile.size(), piece);
    if (count > UINT8_MAX) fail("its ICC profile is too large for JPEG; --srgb converts the picture and drops it");
    return Bytes{narrow<std::uint8_t>(offset / piece + 1), narrow<std::uint8_t>(count)};
  });
}

}  // namespace

Metadata metadata_of(const std::vector<JpegSegment>& segments) {
  Metadata metadata{.xmp = read_xmp(segments)};
  // EXIF that overflows a segment goes on in the next. A second, whole EXIF block does no harm at the end of the first.
  for (const ByteView piece : exif_kind.find(segments)) append(metadata.exif, piece);

  std::map<std::size_t, ByteView> profile;
  for (const ByteView piece : icc_kind.find(segments)) {
    if (piece.size() > 2) profile.emplace(piece[0], piece.subspan(2));
  }
  metadata.icc = in_order(profile);

  Bytes resources;
  for (const ByteView piece : photoshop_kind.find(segments)) append(resources, piece);
  metadata.iptc = unwrap_iptc(resources);

  for (const ByteView bytes : comment_kind.find(segments)) {
    const std::string_view text = text_of(bytes);
    metadata.texts.push_back({"Comment", as_utf8(text.substr(0, text.find('\0')))});
  }
  return metadata;
}

std::vector<JpegSegment> jpeg_segments_of(const Metadata& metadata) {
  std::vector<JpegSegment> segments;
  exif_kind.add(segments, metadata.exif);
  write_xmp(segments, metadata.xmp);
  write_icc(segments, metadata.icc);
  if (!metadata.iptc.empty()) photoshop_kind.add(segments, wrap_iptc(metadata.iptc));
  for (const TextEntry& entry : metadata.texts) {
    if (entry.key == "Comment") comment_kind.add(segments, bytes_of(entry.text));
  }
  return segments;
}

ByteView multi_picture_index(const std::vector<JpegSegment>& segments) {
  const std::vector<ByteView> found = multi_picture_kind.find(segments);
  return found.empty() ? ByteView() : found[0];
}

std::size_t foreign_bytes_in(const std::vector<JpegSegment>& segments) {
  constexpr std::array known{exif_kind,      xmp_kind,     xmp_extension_kind, icc_kind,
                             photoshop_kind, comment_kind, multi_picture_kind};
  std::size_t bytes = 0;
  for (const JpegSegment& segment : segments) {
    const bool is_known = std::ranges::any_of(known, [&](const Kind& kind) { return kind.matches(segment); });
    if (!is_known && !is_padding(segment.data)) bytes += segment.data.size();
  }
  return bytes;
}

}  // namespace gpuc

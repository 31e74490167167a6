#include "io/codecs/boxes.hpp"

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {
namespace {

struct IsoBox {
  std::string_view type;
  ByteView content;
};

// Takes whole boxes from the front of `bytes`, and leaves the rest.
std::vector<IsoBox> take_boxes(ByteView& bytes) {
  constexpr std::size_t header = 8;
  constexpr std::uint64_t to_the_end = 0;
  constexpr std::uint64_t in_64_bits = 1;
  std::vector<IsoBox> boxes;
  while (bytes.size() >= header) {
    ByteReader reader(bytes);
    std::uint64_t size = reader.read<std::uint32_t>();
    const std::string_view type = text_of(reader.take(4));
    if (size == to_the_end) size = bytes.size();
    if (size == in_64_bits && reader.remaining() >= sizeof size) size = reader.read<std::uint64_t>();
    if (size < reader.position() || size > bytes.size()) break;
    boxes.push_back({type, bytes.first(size).subspan(reader.position())});
    bytes = bytes.subspan(size);
  }
  return boxes;
}

}  // namespace

std::vector<ByteView> boxes_at(ByteView file, std::string_view path) {
  constexpr std::size_t version_and_flags = 4;
  std::vector<ByteView> found{file};
  for (const std::string_view type : split(path, '/')) {
    for (ByteView parent : std::exchange(found, {})) {
      for (const IsoBox& box : take_boxes(parent)) {
        const std::size_t skipped = type == "meta" ? version_and_flags : 0;
        if (box.type == type && box.content.size() >= skipped) found.push_back(box.content.subspan(skipped));
      }
    }
  }
  return found;
}

bool has_brand(ByteView start, std::string_view brands) {
  constexpr std::size_t brand_at = 8;
  if (start.size() < brand_at + 4 || !starts_with(start.subspan(4), "ftyp")) return false;
  return std::ranges::count(split(brands, ' '), text_of(start.subspan(brand_at, 4))) > 0;
}

void check_boxes(ByteView file, std::string_view format, Image& image) {
  constexpr std::array<std::string_view, 4> essential{"ftyp", "meta", "moov", "mdat"};
  ByteView rest = file;
  std::size_t foreign_bytes = 0;
  for (const IsoBox& box : take_boxes(rest)) {
    if (std::ranges::count(essential, box.type) == 0 && !is_padding(box.content)) foreign_bytes += box.content.size();
  }
  if (rest.size() >= 8 && std::ranges::count(essential, text_of(rest.subspan(4, 4))) > 0)
    fail("damaged {}: the file is cut short", format);
  image.note_foreign_data(foreign_bytes);
  image.note_trailer(rest);
}

void declare_nclx(unsigned primaries, unsigned transfer, ByteView file, Metadata& metadata) {
  constexpr unsigned unspecified = 2;
  const bool is_hdr = transfer == Cicp::pq || transfer == Cicp::hlg;
  if (!is_hdr && (!metadata.icc.empty() || (primaries == unspecified && transfer == unspecified))) return;
  if (std::max(primaries, transfer) > UINT8_MAX) return;
  metadata.cicp = {.primaries_code = primaries == unspecified ? Cicp::bt709 : static_cast<std::uint8_t>(primaries),
                   .transfer_code = transfer == unspecified ? Cicp::srgb : static_cast<std::uint8_t>(transfer)};
  for (const ByteView levels : boxes_at(file, "meta/iprp/ipco/clli")) {
    const unsigned peak = levels.size() >= 2 ? ByteReader(levels).read<std::uint16_t>() : 0;
    if (peak > 0 && !metadata.peak_nits) metadata.peak_nits = peak;
  }
}

Bytes exif_after_offset(ByteView data) {
  if (data.size() < sizeof(std::uint32_t)) return {};
  ByteReader reader(data);
  const std::size_t offset = reader.read<std::uint32_t>();
  return offset < reader.remaining() ? without_exif_prefix(reader.rest().subspan(offset)) : Bytes();
}

}  // namespace gpuc

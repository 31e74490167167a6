#include "io/metadata/iptc.hpp"

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {
namespace {

constexpr std::string_view resource_magic = "8BIM";
constexpr std::uint16_t iptc_resource = 0x0404;
constexpr std::uint8_t record_marker = 0x1c;

}  // namespace

Bytes unwrap_iptc(ByteView resources) {
  if (!resources.empty() && resources[0] == record_marker) return to_bytes(resources);
  try {
    for (ByteReader reader(resources); starts_with(reader.take(4), resource_magic);) {
      const auto id = reader.read<std::uint16_t>();
      reader.take(reader.read<std::uint8_t>() | 1U);  // The name, padded so that with its length it is even.
      const ByteView data = reader.take(reader.read<std::uint32_t>());
      if (id == iptc_resource) return to_bytes(data);
      reader.take(data.size() % 2);
    }
  } catch (const Error&) {
    return {};
  }
  return {};
}

Bytes wrap_iptc(ByteView records) {
  Bytes block = to_bytes(bytes_of(resource_magic));
  append_integer(block, iptc_resource);
  append_integer<std::uint16_t>(block, 0);
  append_integer(block, narrow<std::uint32_t>(records.size()));
  append(block, records);
  block.resize(round_up(block.size(), 2));
  return block;
}

Bytes filter_iptc(ByteView records, const std::function<bool(std::uint16_t id, ByteView value)>& keeps) {
  constexpr std::size_t header_size = 5;
  Bytes kept;
  for (ByteReader reader(records); reader.remaining() >= header_size && reader.read<std::uint8_t>() == record_marker;) {
    const auto id = reader.read<std::uint16_t>();
    const auto size = reader.read<std::uint16_t>();
    if (size >= 0x8000 || size > reader.remaining()) break;  // Only previews are as long as that, and they come last.
    const ByteView whole = records.subspan(reader.position() - header_size, header_size + size);
    if (keeps(id, reader.take(size))) append(kept, whole);
  }
  return kept;
}

Bytes iptc_copyright(ByteView records) {
  constexpr std::uint16_t character_set = 0x015a;
  constexpr std::uint16_t version = 0x0200;
  constexpr std::uint16_t by_line = 0x0250;
  constexpr std::uint16_t credit = 0x026e;
  constexpr std::uint16_t notice = 0x0274;
  bool has_rights = false;
  const Bytes kept = filter_iptc(records, [&](std::uint16_t id, ByteView /*value*/) {
    const bool is_rights = id == by_line || id == credit || id == notice;
    has_rights |= is_rights;
    return is_rights || id == character_set || id == version;
  });
  return has_rights ? kept : Bytes();
}

Bytes exif_with_iptc(const Metadata& metadata) {
  if (metadata.iptc.empty()) return metadata.exif;
  Exif exif = Exif::parse(metadata.exif).value_or(Exif());
  exif.main[exif_tag::iptc] = Exif::Field::of_bytes(metadata.iptc);
  return exif.serialise();
}

void take_iptc_from_exif(Metadata& metadata) {
  std::optional<Exif> exif = Exif::parse(metadata.exif);
  if (!exif || !exif->main.contains(exif_tag::iptc)) return;
  metadata.iptc = exif->main.extract(exif_tag::iptc).mapped().value;
  metadata.exif = exif->serialise();
}

}  // namespace gpuc

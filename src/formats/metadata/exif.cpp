#include "formats/metadata/exif.hpp"

#include <algorithm>
#include <array>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"

namespace gpuc {
namespace {

using Directory = Exif::Directory;

constexpr std::uint16_t tiff_magic = 42;
constexpr std::size_t header_size = 8;
constexpr std::size_t inline_size = 4;
constexpr std::uint16_t photo_pointer = 0x8769;
constexpr std::uint16_t gps_pointer = 0x8825;
constexpr std::uint16_t interoperability_pointer = 0xa005;
constexpr std::uint16_t short_type = 3;
constexpr std::uint16_t long_type = 4;
constexpr std::uint16_t undefined_type = 7;
constexpr std::uint16_t directory_type = 13;
constexpr std::uint16_t utf8_type = 129;

std::size_t element_size(std::uint16_t type) {
  constexpr std::array<std::size_t, 14> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
  return type < sizes.size() ? sizes.at(type) : type == utf8_type ? 1 : 0;
}

std::optional<Directory> read_directory(ByteView tiff, std::endian order, std::size_t offset) {
  if (offset < header_size || offset + 2 > tiff.size()) return std::nullopt;
  ByteReader reader(tiff.subspan(offset), order);
  Directory directory;
  std::size_t budget = tiff.size();  // Fields that overlap could otherwise multiply the data.
  for (auto left = reader.read<std::uint16_t>(); left > 0 && reader.remaining() >= 12; --left) {
    const auto tag = reader.read<std::uint16_t>();
    Exif::Field field{.type = reader.read<std::uint16_t>(), .count = reader.read<std::uint32_t>()};
    ByteView value = reader.take(inline_size);
    const std::size_t size = element_size(field.type) * field.count;
    if (size > inline_size) {
      field.offset = ByteReader(value, order).read<std::uint32_t>();
      if (size > budget || field.offset + size > tiff.size()) continue;
      value = tiff.subspan(field.offset);
      budget -= size;
    }
    field.value = to_bytes(value.first(size));
    if (size > 0) directory.emplace(tag, std::move(field));
  }
  return directory;
}

// Lays data out in a TIFF file. Many maker notes hold offsets from the start of the file, so one is left where it was
// and the rest goes around it.
class Layout {
 public:
  Layout(Bytes& file, const Exif& exif) : file_(file), order_(exif.order) {
    const auto note = exif.photo.find(exif_tag::maker_note);
    constexpr std::size_t furthest = 0xffff;
    if (note == exif.photo.end() || note->second.offset < file.size() || note->second.offset > furthest) return;
    pinned_ = note->second.value;
    gap_begin_ = round_up(file.size(), 2);
    gap_end_ = note->second.offset;
    file.resize(gap_end_);
    append(file, note->second.value);
  }

  std::uint32_t place(const Directory& directory) {
    Bytes table;
    append_integer(table, narrow<std::uint16_t>(directory.size()), order_);
    for (const auto& [tag, field] : directory) {
      append_integer(table, tag, order_);
      append_integer(table, field.type, order_);
      append_integer(table, field.count, order_);
      if (field.value.size() <= inline_size) {
        append(table, field.value);
        table.resize(table.size() + inline_size - field.value.size());
      } else {
        const bool stays = field.offset == gap_end_ && std::ranges::equal(field.value, pinned_);
        append_integer(table, stays ? field.offset : place(field.value), order_);
      }
    }
    append_integer<std::uint32_t>(table, 0, order_);
    return place(table);
  }

 private:
  std::uint32_t place(const Bytes& data) {
    std::size_t at = gap_begin_;
    if (at + data.size() <= gap_end_) {
      gap_begin_ = round_up(at + data.size(), 2);
    } else {
      at = round_up(file_.size(), 2);
      file_.resize(at + data.size());
    }
    std::ranges::copy(data, &file_[at]);
    return narrow<std::uint32_t>(at);
  }

  Bytes& file_;
  std::endian order_;
  ByteView pinned_;
  std::size_t gap_begin_ = 0;
  std::size_t gap_end_ = 0;
};

}  // namespace

Bytes without_exif_prefix(ByteView exif) {
  constexpr std::string_view prefix("Exif\0\0", 6);
  return to_bytes(exif.subspan(starts_with(exif, prefix) ? prefix.size() : 0));
}

Exif::Field Exif::Field::of_bytes(ByteView bytes) {
  return {undefined_type, narrow<std::uint32_t>(bytes.size()), to_bytes(bytes)};
}

std::optional<Exif> Exif::parse(ByteView tiff) {
  if (tiff.size() < header_size || !(starts_with(tiff, "II") || starts_with(tiff, "MM"))) return std::nullopt;
  Exif exif{.order = tiff[0] == 'I' ? std::endian::little : std::endian::big};
  ByteReader header(tiff.subspan(2), exif.order);
  if (header.read<std::uint16_t>() != tiff_magic) return std::nullopt;
  std::optional<Directory> first = read_directory(tiff, exif.order, header.read<std::uint32_t>());
  if (!first) return std::nullopt;
  exif.main = *std::move(first);

  const auto follow = [&](Directory& parent, std::uint16_t pointer) {
    return read_directory(tiff, exif.order, exif.integer(parent, pointer).value_or(0)).value_or(Directory());
  };
  exif.photo = follow(exif.main, photo_pointer);
  exif.gps = follow(exif.main, gps_pointer);
  exif.interoperability = follow(exif.photo, interoperability_pointer);
  for (Directory* directory : {&exif.main, &exif.photo, &exif.gps, &exif.interoperability}) {
    for (const std::uint16_t pointer : {photo_pointer, gps_pointer, interoperability_pointer})
      directory->erase(pointer);
    std::erase_if(*directory, [](const auto& entry) { return entry.second.type == directory_type; });
  }
  return exif;
}

Bytes Exif::serialise() const {
  Bytes tiff = to_bytes(bytes_of(order == std::endian::little ? "II" : "MM"));
  append_integer(tiff, tiff_magic, order);
  tiff.resize(header_size);
  append_to(tiff);
  return tiff;
}

void Exif::append_to(Bytes& tiff) const {
  Layout layout(tiff, *this);
  const auto hang = [&](Directory& parent, std::uint16_t pointer, const Directory& child) {
    if (child.empty()) return;
    Field& field = parent[pointer] = {long_type, 1};
    append_integer(field.value, layout.place(child), order);
  };
  Directory first = main;
  Directory second = photo;
  hang(second, interoperability_pointer, interoperability);
  hang(first, photo_pointer, second);
  hang(first, gps_pointer, gps);
  Bytes pointer;
  append_integer(pointer, layout.place(first), order);
  std::ranges::copy(pointer, &tiff[header_size - pointer.size()]);
}

std::optional<std::uint32_t> Exif::integer(const Directory& directory, std::uint16_t tag) const {
  const auto found = directory.find(tag);
  if (found == directory.end()) return std::nullopt;
  const Field& field = found->second;
  if (field.type == short_type) return ByteReader(field.value, order).read<std::uint16_t>();
  if (field.type == long_type || field.type == directory_type)
    return ByteReader(field.value, order).read<std::uint32_t>();
  return std::nullopt;
}

void Exif::set_integer(Directory& directory, std::uint16_t tag, std::uint32_t value) const {
  const bool is_short = value <= 0xffff;
  Field& field = directory[tag] = {is_short ? short_type : long_type, 1};
  if (is_short) {
    append_integer(field.value, static_cast<std::uint16_t>(value), order);
  } else {
    append_integer(field.value, value, order);
  }
}

void Exif::drop_storage_tags() {
  // Ranges of tags: layout, strips, sample ranges, colour maps, tiles, sub-images, JPEG tables and YCbCr; then XMP,
  // IPTC, Photoshop's resources and layers, the ICC profile, and GeoTIFF's, which a change of geometry would make
  // false.
  constexpr std::array<std::pair<std::uint16_t, std::uint16_t>, 15> ranges{{{254, 266},
                                                                            {273, 273},
                                                                            {277, 281},
                                                                            {284, 284},
                                                                            {288, 293},
                                                                            {297, 301},
                                                                            {317, 347},
                                                                            {512, 532},
                                                                            {700, 700},
                                                                            {33550, 33550},
                                                                            {33723, 33922},
                                                                            {34264, 34377},
                                                                            {34675, 34675},
                                                                            {34735, 34737},
                                                                            {37724, 37724}}};
  for (const auto& [first, last] : ranges) main.erase(main.lower_bound(first), main.upper_bound(last));
}

}  // namespace gpuc

#include "io/metadata/exif.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"

namespace gpuc {
namespace {

using Directory = Exif::Directory;

constexpr std::uint16_t tiff_magic = 42;
constexpr std::uint16_t big_tiff_magic = 43;
constexpr std::uint16_t sub_images_pointer = 0x014a;
constexpr std::uint16_t photo_pointer = 0x8769;
constexpr std::uint16_t gps_pointer = 0x8825;
constexpr std::uint16_t interoperability_pointer = 0xa005;
constexpr std::uint16_t ascii_type = 2;
constexpr std::uint16_t short_type = 3;
constexpr std::uint16_t long_type = 4;
constexpr std::uint16_t fraction_type = 5;
constexpr std::uint16_t undefined_type = 7;
constexpr std::uint16_t directory_type = 13;
constexpr std::uint16_t big_long_type = 16;
constexpr std::uint16_t big_directory_type = 18;
constexpr std::uint16_t utf8_type = 129;

std::size_t element_size(std::uint16_t type) {
  constexpr std::array<std::size_t, 19> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
  if (type == utf8_type) return 1;
  return type < sizes.size() ? sizes.at(type) : 0;
}

// How a file writes its numbers. BigTIFF's counts and offsets take 8 bytes.
struct Dialect {
  std::endian order;
  bool big;

  static std::optional<Dialect> of(ByteView tiff) {
    if (tiff.size() < 8 || !(starts_with(tiff, "II") || starts_with(tiff, "MM"))) return std::nullopt;
    const std::endian order = tiff[0] == 'I' ? std::endian::little : std::endian::big;
    const auto magic = ByteReader(tiff.subspan(2), order).read<std::uint16_t>();
    if (magic != tiff_magic && (magic != big_tiff_magic || tiff.size() < 16)) return std::nullopt;
    return Dialect{order, magic == big_tiff_magic};
  }

  // The header is two words, of which the second points to the first directory.
  std::size_t word_size() const { return big ? 8 : 4; }
  std::size_t header_size() const { return 2 * word_size(); }

  std::uint64_t word_in(ByteView bytes) const {
    ByteReader reader(bytes, order);
    return big ? reader.read<std::uint64_t>() : reader.read<std::uint32_t>();
  }

  void append_word(Bytes& to, std::uint64_t value) const {
    if (big) return append_integer(to, value, order);
    append_integer(to, narrow<std::uint32_t>(value), order);
  }
};

std::optional<Directory> read_directory(ByteView tiff, const Dialect& dialect, std::size_t offset) {
  const std::size_t word = dialect.word_size();
  if (offset < dialect.header_size() || offset > tiff.size() - (dialect.big ? word : 2)) return std::nullopt;
  ByteReader reader(tiff.subspan(offset), dialect.order);
  Directory directory;
  std::size_t budget = tiff.size();  // Fields that overlap could otherwise multiply the data.
  std::uint64_t left = dialect.big ? reader.read<std::uint64_t>() : reader.read<std::uint16_t>();
  for (; left > 0 && reader.remaining() >= 4 + 2 * word; --left) {
    const auto tag = reader.read<std::uint16_t>();
    const auto type = reader.read<std::uint16_t>();
    const std::uint64_t count = dialect.word_in(reader.take(word));
    ByteView value = reader.take(word);
    if (count > UINT32_MAX) continue;
    Exif::Field field{type, static_cast<std::uint32_t>(count)};
    const std::size_t size = element_size(type) * count;
    if (size > word) {
      const std::uint64_t start = dialect.word_in(value);
      if (size > budget || start > tiff.size() - size) continue;
      field.offset = start <= UINT32_MAX ? static_cast<std::uint32_t>(start) : 0;
      value = tiff.subspan(start);
      budget -= size;
    }
    field.value = to_bytes(value.first(size));
    if (size > 0) directory.emplace(tag, std::move(field));
  }
  return directory;
}

// One image's own tags. With no offset, the image is the first.
std::optional<Exif> read_main_directory(ByteView tiff, const std::optional<Dialect>& dialect,
                                        std::optional<std::uint64_t> offset = {}) {
  if (!dialect) return std::nullopt;
  const std::uint64_t first = dialect->word_in(tiff.subspan(dialect->word_size()));
  std::optional<Directory> tags = read_directory(tiff, *dialect, offset.value_or(first));
  if (!tags) return std::nullopt;
  return Exif{.order = dialect->order, .main = *std::move(tags)};
}

// Empty if the offset leads nowhere.
Directory directory_at(ByteView tiff, const Dialect& dialect, double offset) {
  if (offset >= static_cast<double>(tiff.size())) return {};
  return read_directory(tiff, dialect, static_cast<std::size_t>(offset)).value_or(Directory());
}

// Appends directories and their values to a TIFF file.
// Many maker notes hold offsets from the start of the file, so a maker note stays at its old offset, and the gap before
// it is filled with other data.
class TagWriter {
 public:
  TagWriter(Bytes& file, const Dialect& dialect, const Exif& exif) : file_(file), dialect_(dialect) {
    const auto note = exif.photo.find(exif_tag::maker_note);
    constexpr std::size_t furthest = 0xffff;
    if (note == exif.photo.end() || note->second.offset < file.size() || note->second.offset > furthest) return;
    pinned_ = note->second.value;
    gap_begin_ = round_up(file.size(), 2);
    gap_end_ = note->second.offset;
    file.resize(gap_end_);
    append(file, note->second.value);
  }

  std::size_t place(Directory directory) {
    if (!dialect_.big) {
      std::erase_if(directory, [](const auto& entry) {
        return entry.second.type >= big_long_type && entry.second.type <= big_directory_type;
      });
    }
    Bytes table;
    if (dialect_.big) {
      dialect_.append_word(table, directory.size());
    } else {
      append_integer(table, narrow<std::uint16_t>(directory.size()), dialect_.order);
    }
    for (const auto& [tag, field] : directory) {
      append_integer(table, tag, dialect_.order);
      append_integer(table, field.type, dialect_.order);
      dialect_.append_word(table, field.count);
      if (field.value.size() <= dialect_.word_size()) {
        append(table, field.value);
        table.resize(table.size() + dialect_.word_size() - field.value.size());
      } else {
        const bool stays = field.offset == gap_end_ && std::ranges::equal(field.value, pinned_);
        dialect_.append_word(table, stays ? field.offset : place(field.value));
      }
    }
    dialect_.append_word(table, 0);
    return place(table);
  }

 private:
  std::size_t place(const Bytes& data) {
    std::size_t at = gap_begin_;
    if (at + data.size() <= gap_end_) {
      gap_begin_ = round_up(at + data.size(), 2);
    } else {
      at = round_up(file_.size(), 2);
      file_.resize(at + data.size());
    }
    std::ranges::copy(data, &file_[at]);
    return at;
  }

  Bytes& file_;
  Dialect dialect_;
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

Exif::Field Exif::Field::of_text(std::string_view text) {
  Field field{ascii_type, narrow<std::uint32_t>(text.size() + 1), to_bytes(bytes_of(text))};
  field.value.push_back(0);
  return field;
}

bool Exif::Field::is_text() const { return type == ascii_type || type == utf8_type; }

std::optional<Exif> Exif::parse(ByteView tiff, std::optional<std::uint64_t> directory) {
  const std::optional<Dialect> dialect = Dialect::of(tiff);
  std::optional<Exif> exif = read_main_directory(tiff, dialect, directory);
  if (!exif) return std::nullopt;
  const auto follow = [&](const Directory& parent, std::uint16_t pointer) {
    const std::vector<double> offsets = exif->numbers(parent, pointer);
    return offsets.empty() ? Directory() : directory_at(tiff, *dialect, offsets[0]);
  };
  exif->photo = follow(exif->main, photo_pointer);
  exif->gps = follow(exif->main, gps_pointer);
  exif->interoperability = follow(exif->photo, interoperability_pointer);
  for (Directory* tags : {&exif->main, &exif->photo, &exif->gps, &exif->interoperability}) {
    for (const std::uint16_t pointer : {photo_pointer, gps_pointer, interoperability_pointer}) tags->erase(pointer);
    std::erase_if(*tags, [](const auto& entry) {
      return entry.second.type == directory_type || entry.second.type == big_directory_type;
    });
  }
  return exif;
}

std::vector<Exif> Exif::parse_with_sub_images(ByteView tiff) {
  constexpr std::size_t most = 8;
  const std::optional<Dialect> dialect = Dialect::of(tiff);
  const std::optional<Exif> first = read_main_directory(tiff, dialect);
  if (!first) return {};
  std::vector<Exif> images{*first};
  for (const double offset : first->numbers(first->main, sub_images_pointer)) {
    if (images.size() == most) break;
    images.push_back({.order = first->order, .main = directory_at(tiff, *dialect, offset)});
  }
  return images;
}

Bytes Exif::serialise() const {
  Bytes tiff = to_bytes(bytes_of(order == std::endian::little ? "II" : "MM"));
  append_integer(tiff, tiff_magic, order);
  append_integer<std::uint32_t>(tiff, 0);
  append_to(tiff);
  return tiff;
}

void Exif::append_to(Bytes& tiff) const {
  const Dialect dialect = Dialect::of(tiff).value();
  TagWriter writer(tiff, dialect, *this);
  const auto link_directory = [&](Directory& parent, std::uint16_t pointer, const Directory& child) {
    if (child.empty()) return;
    Field& field = parent[pointer] = {dialect.big ? big_directory_type : long_type, 1};
    dialect.append_word(field.value, writer.place(child));
  };
  Directory first = main;
  Directory second = photo;
  link_directory(second, interoperability_pointer, interoperability);
  link_directory(first, photo_pointer, second);
  link_directory(first, gps_pointer, gps);
  Bytes pointer;
  dialect.append_word(pointer, writer.place(first));
  std::ranges::copy(pointer, &tiff[dialect.word_size()]);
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

std::string Exif::text(const Directory& directory, std::uint16_t tag) {
  const auto found = directory.find(tag);
  if (found == directory.end()) return {};
  const std::string_view value = text_of(found->second.value);
  return std::string(value.substr(0, value.find('\0')));
}

std::vector<double> Exif::numbers(const Directory& directory, std::uint16_t tag) const {
  const auto found = directory.find(tag);
  if (found == directory.end()) return {};
  const std::uint16_t type = found->second.type;
  std::vector<double> values;
  for (ByteReader reader(found->second.value, order); reader.remaining() > 0;) {
    if (type == short_type) {
      values.push_back(reader.read<std::uint16_t>());
    } else if (type == long_type || type == directory_type) {
      values.push_back(reader.read<std::uint32_t>());
    } else if (type == big_long_type || type == big_directory_type) {
      values.push_back(static_cast<double>(reader.read<std::uint64_t>()));
    } else if (type == fraction_type) {
      const double numerator = reader.read<std::uint32_t>();
      const double denominator = reader.read<std::uint32_t>();
      values.push_back(denominator > 0 ? numerator / denominator : 0);
    } else {
      break;
    }
  }
  return values;
}

void Exif::set_fraction(Directory& directory, std::uint16_t tag, double value) const {
  const std::uint32_t denominator = value == std::floor(value) || value > 1e5 ? 1 : 10000;
  const double numerator = std::clamp<double>(std::round(value * denominator), 0, UINT32_MAX);
  Field& field = directory[tag] = {fraction_type, 1};
  append_integer(field.value, static_cast<std::uint32_t>(numerator), order);
  append_integer(field.value, denominator, order);
}

void Exif::drop_storage_tags() {
  constexpr std::array<std::pair<std::uint16_t, std::uint16_t>, 17> ranges{{
      {254, 266},      // Layout
      {273, 273},      // Strips
      {277, 281},      // Strips, and the range of the samples
      {284, 284},      // Planes
      {288, 293},      // Free space, grey response and fax options
      {297, 301},      // Page number and transfer function
      {317, 347},      // Colour map, tiles, sub-images, inks, sample format and JPEG tables
      {512, 532},      // Old JPEG, and YCbCr
      {700, 700},      // XMP
      {32995, 32998},  // Slices
      {33550, 33550},  // GeoTIFF, which a change of geometry would make false
      {33723, 33922},  // IPTC and GeoTIFF
      {34264, 34377},  // GeoTIFF, and Photoshop's resources
      {34675, 34675},  // The ICC profile
      {34735, 34737},  // GeoTIFF
      {37724, 37724},  // Photoshop's layers
      {50838, 50844},  // ImageJ's overlays, and a satellite's camera model
  }};
  for (const auto& [first, last] : ranges) main.erase(main.lower_bound(first), main.upper_bound(last));
}

}  // namespace gpuc

#include "io/metadata/position.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/metadata/iptc.hpp"
#include "io/metadata/position_text.hpp"

namespace gpuc {
namespace {

// Decides what must go, and remembers whether that was ever for a position that it could read.
class PositionFilter {
 public:
  bool rejects(bool is_position) {
    saw_position_ |= is_position;
    return is_position;
  }
  bool rejects_text(std::string_view text) { return rejects(mentions_a_position(text)) || holds_encoded_data(text); }
  bool saw_position() const { return saw_position_; }

 private:
  bool saw_position_ = false;
};

// Whether TIFF or EXIF defines it as something other than a position.
bool is_standard_tag(std::uint16_t tag) {
  constexpr std::array<std::pair<std::uint16_t, std::uint16_t>, 21> ranges{{
      {0x0001, 0x0002},  // Interoperability
      {0x0100, 0x0101},  // Size
      {0x010d, 0x013f},  // Description, camera, orientation, resolution, date, artist and colour
      {0x0211, 0x0214},  // YCbCr
      {0x1001, 0x1002},  // Interoperability
      {0x4746, 0x4749},  // Rating
      {0x8298, 0x829d},  // Copyright and exposure
      {0x8822, 0x8824},  // Exposure
      {0x8827, 0x8835},  // Sensitivity
      {0x9000, 0x9012},  // Version and times
      {0x9101, 0x9102},  // Components
      {0x9201, 0x9217},  // Exposure and subject
      {0x9286, 0x9292},  // Comment and times
      {0x9400, 0x9405},  // Ambient conditions
      {0x9c9b, 0x9c9f},  // Windows' texts
      {0xa000, 0xa004},  // Colour space and size
      {0xa20b, 0xa217},  // Sensor
      {0xa300, 0xa302},  // Scene
      {0xa401, 0xa420},  // Settings
      {0xa430, 0xa462},  // Owner, lens and software
      {0xa500, 0xa500},  // Gamma
  }};
  return std::ranges::any_of(ranges, [&](const auto& range) { return tag >= range.first && tag <= range.second; });
}

// These are text, though their type is not.
bool is_comment_tag(std::uint16_t tag) { return tag == 0x9286 || (tag >= 0x9c9b && tag <= 0x9c9f); }

// Opaque blobs, which may hold a position or a whole picture that does.
bool names_a_blob(const Xmp::Name& name) {
  return lower_case(name.local).find("makernote") != std::string::npos ||
         (name.space.starts_with("http://ns.google.com/photos/") && name.local == "Data");
}

bool is_geographic_namespace(std::string_view space) {
  return std::ranges::any_of(std::array{"/geo/", "georss", "opengis"},
                             [&](const char* part) { return space.find(part) != std::string_view::npos; });
}

// Their fine numbers are settings and angles.
bool is_technical_namespace(std::string_view space) {
  return space == xmp_namespace::camera_raw || space == xmp_namespace::panorama || space == "adobe:ns:meta/";
}

// Their properties have known meanings, and those for positions have telling names.
bool is_adobe_or_dublin_core(std::string_view space) {
  return space.starts_with("http://ns.adobe.com/") || space == xmp_namespace::dublin_core;
}

}  // namespace

bool remove_position(Exif& exif) {
  constexpr std::uint16_t latitude = 2;
  constexpr std::uint16_t destination_latitude = 20;
  PositionFilter filter;
  filter.rejects(exif.gps.contains(latitude) || exif.gps.contains(destination_latitude));
  exif.gps.clear();
  for (Exif::Directory* directory : {&exif.main, &exif.photo, &exif.interoperability}) {
    std::erase_if(*directory, [&](const auto& entry) {
      const auto& [tag, field] = entry;
      const std::string_view text = text_of(field.value);
      if (tag == exif_tag::maker_note || tag == exif_tag::xmp || tag == exif_tag::iptc) return true;
      if (!field.is_text() && !is_comment_tag(tag)) return !is_standard_tag(tag);
      // GDAL, for one, keeps a copy of all other metadata as text in a tag of its own.
      return filter.rejects(!is_standard_tag(tag) && names_a_position(text)) || filter.rejects_text(text);
    });
  }
  return filter.saw_position();
}

bool remove_position(Xmp& xmp) {
  PositionFilter filter;
  xmp.remove_at_any_depth([&](const Xmp::Name& name, std::string_view value) {
    if (names_a_blob(name)) return true;
    if (filter.rejects(names_a_position(name.local) || is_geographic_namespace(name.space))) return true;
    if (is_technical_namespace(name.space)) return false;
    return filter.rejects_text(value) || (!is_adobe_or_dublin_core(name.space) && could_be_a_coordinate(value));
  });
  return filter.saw_position();
}

bool remove_position(std::vector<TextEntry>& texts) {
  PositionFilter filter;
  std::erase_if(texts, [&](const TextEntry& entry) {
    if (entry.key.starts_with("Raw profile")) return true;
    return filter.rejects(names_a_position(entry.key)) || filter.rejects_text(entry.text) ||
           could_be_a_coordinate(entry.text);
  });
  return filter.saw_position();
}

bool remove_iptc_position(Bytes& records) {
  constexpr std::uint16_t first_binary = 0x02c8;  // Previews and attached objects start here.
  PositionFilter filter;
  records = filter_iptc(records, [&](std::uint16_t id, ByteView value) {
    return id < first_binary && !filter.rejects_text(text_of(value));
  });
  return filter.saw_position();
}

}  // namespace gpuc

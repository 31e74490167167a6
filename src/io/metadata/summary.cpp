#include "io/metadata/summary.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/metadata/position.hpp"

namespace gpuc {
namespace {

// In the pattern, 0 stands for any digit and ? for anything.
bool fits_pattern(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char found, char wanted) {
    return wanted == '0' ? found >= '0' && found <= '9' : wanted == '?' || found == wanted;
  });
}

// A camera whose clock was never set writes blanks or zeros.
std::optional<std::string> iso_date(std::string date, const std::string& offset) {
  if (!fits_pattern(date, "0000?00?00?00:00:00") || date.starts_with("0000")) return std::nullopt;
  date[4] = date[7] = '-';
  date[10] = 'T';
  return fits_pattern(offset, "+00:00") || fits_pattern(offset, "-00:00") ? date + offset : date;
}

}  // namespace

std::optional<std::string> date_taken(const Metadata& metadata) {
  constexpr std::uint16_t original = 0x9003;
  constexpr std::uint16_t digitised = 0x9004;
  constexpr std::uint16_t changed = 0x0132;
  constexpr std::uint16_t original_offset = 0x9011;
  constexpr std::uint16_t digitised_offset = 0x9012;
  constexpr std::uint16_t changed_offset = 0x9010;
  const Exif exif = Exif::parse(metadata.exif).value_or(Exif());
  const auto exif_date = [&](const Exif::Directory& directory, std::uint16_t tag, std::uint16_t offset) {
    const std::string date(trim(Exif::text(directory, tag)));
    return iso_date(date, std::string(trim(Exif::text(exif.photo, offset))));
  };
  if (auto date = exif_date(exif.photo, original, original_offset)) return date;
  if (auto date = exif_date(exif.photo, digitised, digitised_offset)) return date;
  if (const std::optional<Xmp> xmp = Xmp::parse(metadata.xmp)) {
    for (const Xmp::Name& name :
         {Xmp::Name{xmp_namespace::exif, "DateTimeOriginal"}, Xmp::Name{xmp_namespace::photoshop, "DateCreated"},
          Xmp::Name{xmp_namespace::basic, "CreateDate"}}) {
      std::string date(trim(xmp->get(name).value_or("")));
      if (fits_pattern(date.substr(0, 10), "0000-00-00")) return date;
    }
  }
  return exif_date(exif.main, changed, changed_offset);
}

bool has_position(Metadata metadata) {
  std::optional<Exif> exif = Exif::parse(metadata.exif);
  if (exif && remove_position(*exif)) return true;
  std::optional<Xmp> xmp = Xmp::parse(metadata.xmp);
  return (xmp && remove_position(*xmp)) || remove_position(metadata.texts) || remove_iptc_position(metadata.iptc);
}

}  // namespace gpuc

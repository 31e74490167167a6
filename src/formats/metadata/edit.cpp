#include "formats/metadata/edit.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "formats/metadata/exif.hpp"
#include "formats/metadata/iptc.hpp"
#include "formats/metadata/xmp.hpp"

namespace gpuc {
namespace {

using enum MetadataPolicy;
using Name = Xmp::Name;

constexpr Name xmp_orientation{xmp_namespace::tiff, "Orientation"};

// Cameras and drones each have their own vocabulary, so positions are known by these words in any name.
bool names_a_position(std::string_view name) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(
      std::array{"gps", "latitude", "longitude", "longtitude", "altitude", "coordinates", "geotag"},
      [&](const char* word) { return lower.find(word) != std::string::npos; });
}

// Opaque blobs, which may hold a position or a whole picture that does.
bool names_a_blob(const Name& name) {
  return lower_case(name.local).find("makernote") != std::string::npos ||
         (name.space.starts_with("http://ns.google.com/photos/") && name.local == "Data");
}

bool is_copyright(const Name& name) {
  return name.space == xmp_namespace::rights || name == Name{xmp_namespace::dublin_core, "rights"} ||
         name == Name{xmp_namespace::dublin_core, "creator"} || name == Name{xmp_namespace::photoshop, "Credit"};
}

// Previews, and directories of gain maps and videos that followed the old picture in its file.
bool is_stale(const Name& name) {
  return name == Name{"http://ns.adobe.com/xap/1.0/", "Thumbnails"} ||
         name.space == "http://ns.adobe.com/hdr-gain-map/1.0/" ||
         name.space == "http://ns.google.com/photos/1.0/container/" || name.local.starts_with("MotionPhoto") ||
         name.local.starts_with("MicroVideo");
}

Bytes edit_exif(const Bytes& original, MetadataPolicy policy, const PictureFacts& facts) {
  std::optional<Exif> parsed = Exif::parse(original);
  if (!parsed && policy == All && !original.empty()) return original;
  Exif exif = parsed && policy != None ? *std::move(parsed) : Exif();
  if (policy == Copyright) {
    std::erase_if(exif.main, [](const auto& field) {
      return field.first != exif_tag::artist && field.first != exif_tag::copyright;
    });
    exif = {.order = exif.order, .main = exif.main};
  }
  if (policy == NoGps) {
    constexpr std::uint16_t dng_private_data = 0xc634;
    exif.gps.clear();
    exif.photo.erase(exif_tag::maker_note);
    exif.drop_storage_tags();
    exif.main.erase(dng_private_data);
  }
  const auto update = [&](Exif::Directory& directory, std::uint16_t tag, std::size_t value) {
    if (directory.contains(tag)) exif.set_integer(directory, tag, narrow<std::uint32_t>(value));
  };
  update(exif.main, exif_tag::image_width, facts.width);
  update(exif.main, exif_tag::image_height, facts.height);
  update(exif.photo, exif_tag::pixel_width, facts.width);
  update(exif.photo, exif_tag::pixel_height, facts.height);
  if (facts.orientation != 1 || exif.main.contains(exif_tag::orientation)) {
    exif.set_integer(exif.main, exif_tag::orientation, narrow<std::uint32_t>(facts.orientation));
  }
  if (facts.converted_to_srgb) {
    update(exif.photo, exif_tag::colour_space, 1);
    exif.interoperability.clear();  // It can name Adobe RGB.
  }
  return exif.empty() ? Bytes() : exif.serialise();
}

std::string edit_xmp(const std::string& original, MetadataPolicy policy, const PictureFacts& facts) {
  if (policy == None) return {};
  std::optional<Xmp> xmp = Xmp::parse(original);
  if (!xmp) return policy == All ? original : std::string();
  xmp->remove_properties([&](const Name& name) {
    if (facts.converted_to_srgb && name == Name{xmp_namespace::photoshop, "ICCProfile"}) return true;
    return policy == Copyright ? !is_copyright(name) : is_stale(name);
  });
  if (policy != All)
    xmp->remove_at_any_depth([](const Name& name) { return names_a_position(name.local) || names_a_blob(name); });
  xmp->update(xmp_orientation, std::to_string(facts.orientation));
  xmp->update({xmp_namespace::tiff, "ImageWidth"}, std::to_string(facts.width));
  xmp->update({xmp_namespace::tiff, "ImageLength"}, std::to_string(facts.height));
  xmp->update({xmp_namespace::exif, "PixelXDimension"}, std::to_string(facts.width));
  xmp->update({xmp_namespace::exif, "PixelYDimension"}, std::to_string(facts.height));
  if (facts.converted_to_srgb) xmp->update({xmp_namespace::exif, "ColorSpace"}, "1");
  return xmp->empty() ? std::string() : xmp->serialise();
}

bool keeps_text(const TextEntry& entry, MetadataPolicy policy) {
  // ImageMagick copies EXIF into text chunks, where it would go stale.
  if (policy == None || entry.key.starts_with("exif:")) return false;
  if (policy == Copyright) return entry.key == "Copyright" || entry.key == "Author";
  return policy == All || !(names_a_position(entry.key) || entry.key.starts_with("Raw profile"));
}

}  // namespace

int orientation_of(const Metadata& metadata) {
  std::optional<std::uint64_t> code;
  if (const std::optional<Exif> exif = Exif::parse(metadata.exif))
    code = exif->integer(exif->main, exif_tag::orientation);
  if (!code) {
    if (const std::optional<Xmp> xmp = Xmp::parse(metadata.xmp))
      code = parse_count(trim(xmp->get(xmp_orientation).value_or("")));
  }
  return code >= 1U && code <= 8U ? static_cast<int>(*code) : 1;
}

Metadata edit_metadata(Metadata metadata, MetadataPolicy policy, const PictureFacts& facts) {
  metadata.exif = edit_exif(metadata.exif, policy, facts);
  metadata.xmp = edit_xmp(metadata.xmp, policy, facts);
  if (policy == Copyright) metadata.iptc = iptc_copyright(metadata.iptc);
  if (policy == None) metadata.iptc.clear();
  std::erase_if(metadata.texts, [&](const TextEntry& entry) { return !keeps_text(entry, policy); });
  if (facts.converted_to_srgb) {
    metadata.icc.clear();
    metadata.png_colour.clear();
  }
  if (facts.transposed && metadata.dots_per_inch) std::ranges::reverse(*metadata.dots_per_inch);
  return metadata;
}

}  // namespace gpuc

#include "io/metadata/reframing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

using Pair = Reframing::Pair;
using NamePair = std::array<Xmp::Name, 2>;

constexpr std::string_view face_regions = "http://www.metadataworkinggroup.com/schemas/regions/";

// A fraction, or a plain number.
std::optional<double> xmp_number(const Xmp& xmp, const Xmp::Name& name) {
  const std::string text = xmp.get(name).value_or("");
  const std::vector<std::string_view> parts = split(trim(text), '/');
  const std::optional<double> top = parse_number(parts.front());
  const std::optional<double> bottom = parts.size() == 2 ? parse_number(parts.back()) : 1;
  return top && bottom && std::isfinite(*top / *bottom) ? std::optional(*top / *bottom) : std::nullopt;
}

std::optional<Pair> xmp_pair(const Xmp& xmp, const NamePair& names) {
  const std::optional<double> across = xmp_number(xmp, names[0]);
  const std::optional<double> down = xmp_number(xmp, names[1]);
  return across && down ? std::optional(Pair{*across, *down}) : std::nullopt;
}

void update_resolution(Xmp& xmp, const NamePair& names, const Reframing& change) {
  const std::optional<Pair> old = xmp_pair(xmp, names);
  if (!old) return xmp.remove_properties([&](const Xmp::Name& name) { return name == names[0] || name == names[1]; });
  const Pair now = change.resolution_from(*old);
  for (const std::size_t axis : {0U, 1U}) xmp.update(names.at(axis), fmt::format("{:.0f}/1000", now.at(axis) * 1000));
}

void update_resolution(Exif& exif, Exif::Directory& directory, std::uint16_t across_tag, const Reframing& change) {
  const auto down_tag = static_cast<std::uint16_t>(across_tag + 1);
  const std::vector<double> across = exif.numbers(directory, across_tag);
  const std::vector<double> down = exif.numbers(directory, down_tag);
  directory.erase(across_tag);
  directory.erase(down_tag);
  if (across.empty() || down.empty()) return;
  const Pair now = change.resolution_from({across[0], down[0]});
  exif.set_fraction(directory, across_tag, now[0]);
  exif.set_fraction(directory, down_tag, now[1]);
}

// A photo sphere says which part of a whole sphere it shows. Returns false if that cannot be said of the result.
bool update_panorama(Xmp& xmp, const Reframing& change) {
  constexpr std::string_view space = xmp_namespace::panorama;
  constexpr NamePair part_names{{{space, "CroppedAreaImageWidthPixels"}, {space, "CroppedAreaImageHeightPixels"}}};
  constexpr NamePair whole_names{{{space, "FullPanoWidthPixels"}, {space, "FullPanoHeightPixels"}}};
  constexpr NamePair corner_names{{{space, "CroppedAreaLeftPixels"}, {space, "CroppedAreaTopPixels"}}};
  const bool is_distorted = std::abs(change.scale[0] / change.scale[1] - 1) > 0.02;
  if (change.turned || is_distorted) return false;
  const std::optional<Pair> part = xmp_pair(xmp, part_names);
  const std::optional<Pair> whole = xmp_pair(xmp, whole_names);
  const std::optional<Pair> corner = xmp_pair(xmp, corner_names);
  if (!part && !whole) return !change.is_cropped();  // It is a whole sphere, at whatever size.
  if (!part || !whole || !corner || (*part)[0] < 1 || (*part)[1] < 1) return false;
  for (const std::size_t axis : {0U, 1U}) {
    // The tags need not be in the source's pixels, since many programs resize without correcting them.
    const auto size = static_cast<double>(change.size.at(axis));
    const double factor = size / change.kept.at(axis) / part->at(axis);
    const auto set = [&](const NamePair& names, double value) {
      xmp.update(names.at(axis), fmt::format("{:.0f}", value));
    };
    set(part_names, size);
    set(whole_names, whole->at(axis) * factor);
    set(corner_names, corner->at(axis) * factor + change.offset.at(axis));
  }
  return true;
}

// Places in the picture, as shares of its sides.
bool holds_relative_places(const Xmp::Name& name) {
  constexpr std::string_view google = "http://ns.google.com/photos/";
  const bool is_depth_map = name.space.starts_with(google) && name.space != xmp_namespace::panorama &&
                            !name.space.ends_with("/camera/") && !name.space.ends_with("/audio/");
  const bool is_raw_crop =
      name.space == xmp_namespace::camera_raw && (name.local.starts_with("Crop") || name.local == "HasCrop");
  return is_depth_map || is_raw_crop || name.space == face_regions || name.local == "RegionInfo";
}

// Places and lengths in pixels: the subject, and a lens's calibration.
bool holds_pixel_places(const Xmp::Name& name) {
  return std::ranges::any_of(std::array{"SubjectArea", "SubjectLocation", "ImageRegion", "LargestValidInteriorRect",
                                        "Calibrated", "Dewarp", "PrincipalPoint"},
                             [&](const char* start) { return name.local.starts_with(start); });
}

}  // namespace

Pair Reframing::resolution_from(Pair source) const {
  const auto is = [&](double dots) { return std::abs(source[0] - dots) < 0.1 && std::abs(source[1] - dots) < 0.1; };
  if (is(1) || is(72) || is(96)) return source;
  if (transposed) std::swap(source[0], source[1]);
  return {source[0] * scale[0], source[1] * scale[1]};
}

void reframe(Exif& exif, const Reframing& change) {
  const auto update = [&](Exif::Directory& directory, std::uint16_t tag, std::size_t value) {
    if (directory.contains(tag)) exif.set_integer(directory, tag, narrow<std::uint32_t>(value));
  };
  constexpr std::uint16_t related_width = 0x1001;
  constexpr std::uint16_t related_height = 0x1002;
  update(exif.main, exif_tag::image_width, change.size[0]);
  update(exif.main, exif_tag::image_height, change.size[1]);
  update(exif.photo, exif_tag::pixel_width, change.size[0]);
  update(exif.photo, exif_tag::pixel_height, change.size[1]);
  update(exif.interoperability, related_width, change.size[0]);
  update(exif.interoperability, related_height, change.size[1]);
  if (!change.changes_anything()) return;

  constexpr std::uint16_t focal_plane_x_resolution = 0xa20e;
  if (change.transposed || change.is_resized()) {
    update_resolution(exif, exif.main, exif_tag::x_resolution, change);
    update_resolution(exif, exif.photo, focal_plane_x_resolution, change);
  }
  constexpr std::uint16_t subject_area = 0x9214;
  constexpr std::uint16_t subject_location = 0xa214;
  constexpr std::uint16_t x_on_page = 0x011e;
  constexpr std::uint16_t y_on_page = 0x011f;
  for (const std::uint16_t tag : {subject_area, subject_location}) exif.photo.erase(tag);
  for (const std::uint16_t tag : {x_on_page, y_on_page}) exif.main.erase(tag);
}

void reframe(Xmp& xmp, const Reframing& change) {
  constexpr std::string_view tiff = xmp_namespace::tiff;
  constexpr std::string_view exif = xmp_namespace::exif;
  const std::string width = std::to_string(change.size[0]);
  const std::string height = std::to_string(change.size[1]);
  xmp.update({tiff, "ImageWidth"}, width);
  xmp.update({tiff, "ImageLength"}, height);
  xmp.update({exif, "PixelXDimension"}, width);
  xmp.update({exif, "PixelYDimension"}, height);
  if (!change.changes_anything()) return;

  if (change.transposed || change.is_resized()) {
    update_resolution(xmp, {{{tiff, "XResolution"}, {tiff, "YResolution"}}}, change);
    update_resolution(xmp, {{{exif, "FocalPlaneXResolution"}, {exif, "FocalPlaneYResolution"}}}, change);
  }
  const bool is_panorama = update_panorama(xmp, change);
  const bool places_move = change.turned || change.is_cropped();
  xmp.remove_properties([&](const Xmp::Name& name) {
    if (name.space == xmp_namespace::panorama && !is_panorama) return true;
    return holds_pixel_places(name) || (places_move && holds_relative_places(name));
  });
  constexpr std::string_view dimensions = "http://ns.adobe.com/xap/1.0/sType/Dimensions#";
  xmp.update_field({face_regions, "Regions"}, {dimensions, "w"}, width);
  xmp.update_field({face_regions, "Regions"}, {dimensions, "h"}, height);
}

void reframe_iptc(Bytes& records, const Reframing& change) {
  constexpr std::uint16_t portrait_or_landscape = 0x0283;
  constexpr int size_and_sampling_record = 3;
  if (!change.changes_anything()) return;
  records = filter_iptc(records, [](std::uint16_t id, ByteView /*value*/) {
    return id != portrait_or_landscape && id >> 8 != size_and_sampling_record;
  });
}

}  // namespace gpuc

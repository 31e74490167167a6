#pragma once

#include <bit>
#include <map>
#include <optional>
#include <string>

#include "base/bytes.hpp"

namespace gpuc {

namespace exif_tag {
constexpr std::uint16_t interoperability_index = 0x0001;
constexpr std::uint16_t image_width = 0x0100;
constexpr std::uint16_t image_height = 0x0101;
constexpr std::uint16_t description = 0x010e;
constexpr std::uint16_t orientation = 0x0112;
constexpr std::uint16_t x_resolution = 0x011a;
constexpr std::uint16_t transfer_function = 0x012d;
constexpr std::uint16_t artist = 0x013b;
constexpr std::uint16_t white_point = 0x013e;
constexpr std::uint16_t primaries = 0x013f;
constexpr std::uint16_t xmp = 0x02bc;
constexpr std::uint16_t copyright = 0x8298;
constexpr std::uint16_t iptc = 0x83bb;
constexpr std::uint16_t maker_note = 0x927c;
constexpr std::uint16_t colour_space = 0xa001;
constexpr std::uint16_t pixel_width = 0xa002;
constexpr std::uint16_t pixel_height = 0xa003;
constexpr std::uint16_t gamma = 0xa500;
}  // namespace exif_tag

/// Some writers leave JPEG's "Exif" label before the TIFF header, in formats that have no use for it.
Bytes without_exif_prefix(ByteView exif);

/// The tags of one image in a TIFF structure, with its EXIF, GPS and interoperability directories (IFDs). It owns a
/// copy of every value.
/// The second image of an EXIF block is a thumbnail, which any edit makes stale, so it is not kept.
struct Exif {
  struct Field {
    std::uint16_t type = 0;
    std::uint32_t count = 0;
    Bytes value;               ///< In the byte order of the whole.
    std::uint32_t offset = 0;  ///< Where it was found, if that is in the first 4 GiB.

    static Field of_bytes(ByteView bytes);
    static Field of_text(std::string_view text);
    bool is_text() const;
  };
  using Directory = std::map<std::uint16_t, Field>;

  /// Skips fields and directories that point outside the data. Gives nothing if the first directory cannot be read.
  /// `directory` is the offset of another image's directory, to read in place of the first.
  static std::optional<Exif> parse(ByteView tiff, std::optional<std::uint64_t> directory = {});

  /// The first image's own tags, and those of its first few SubIFDs.
  static std::vector<Exif> parse_with_sub_images(ByteView tiff);

  Bytes serialise() const;

  /// Adds the directories to the end of a TIFF or BigTIFF file in the same byte order, and makes them its first
  /// image's.
  void append_to(Bytes& tiff) const;

  bool empty() const { return main.empty() && photo.empty() && gps.empty(); }
  std::optional<std::uint32_t> integer(const Directory& directory, std::uint16_t tag) const;
  void set_integer(Directory& directory, std::uint16_t tag, std::uint32_t value) const;

  /// A field's value up to its first NUL. Empty if there is no such field.
  static std::string text(const Directory& directory, std::uint16_t tag);

  /// The values of a field of unsigned integers or fractions; none for any other.
  std::vector<double> numbers(const Directory& directory, std::uint16_t tag) const;
  void set_fraction(Directory& directory, std::uint16_t tag, double value) const;

  /// Removes the tags that say how a TIFF file stores its pixels, or hold another kind of metadata.
  void drop_storage_tags();

  std::endian order = std::endian::little;
  Directory main;   ///< IFD0.
  Directory photo;  ///< The EXIF IFD.
  Directory gps;
  Directory interoperability;
};

}  // namespace gpuc

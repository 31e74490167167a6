#include "io/codecs/unsupported.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "base/text.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view camera_raw = "camera raw";

std::string refusal_of(std::string_view kind) {
  if (kind == camera_raw) return "camera raw is not supported; develop it first, as darktable or dcraw does";
  return std::string(kind) + " is not supported";
}

bool has_raw_tags(const Exif& image) {
  constexpr std::uint16_t compression = 259;
  constexpr std::uint16_t photometric = 262;
  constexpr std::uint16_t filter_pattern = 33422;
  constexpr std::uint32_t filter_array = 32803;
  constexpr std::uint32_t linear_raw = 34892;
  constexpr std::array makers_codings{32767U, 32769U, 32770U, 32772U, 34713U, 65000U, 65535U};
  const std::uint32_t meaning = image.integer(image.main, photometric).value_or(0);
  return meaning == filter_array || meaning == linear_raw ||
         std::ranges::count(makers_codings, image.integer(image.main, compression).value_or(0)) > 0 ||
         (meaning == 0 && image.main.contains(filter_pattern));
}

// A DNG that is cut short may have lost the directory that would say so.
bool is_dng_thumbnail(const Exif& image) {
  constexpr std::uint16_t subfile_type = 254;
  constexpr std::uint16_t dng_version = 50706;
  return image.main.contains(dng_version) && image.integer(image.main, subfile_type).value_or(0) % 2 == 1;
}

}  // namespace

std::optional<std::string> refusal_by_signature(ByteView start) {
  constexpr std::array<Named<std::string_view>, 16> kinds{{{"IIRO", camera_raw},
                                                           {"IIRS", camera_raw},
                                                           {"MMOR", camera_raw},
                                                           {"IIU\0"sv, camera_raw},
                                                           {"II\x1a\0\0\0HEAP"sv, camera_raw},
                                                           {"FUJIFILMCCD", camera_raw},
                                                           {"\0MRM"sv, camera_raw},
                                                           {"FOVb", camera_raw},
                                                           {"\0\0\0\x0cjP "sv, "JPEG 2000"},
                                                           {"\xff\x4f\xff\x51", "JPEG 2000"},
                                                           {"II\xbc", "JPEG XR"},
                                                           {"v/1\x01", "OpenEXR"},
                                                           {"8BPS", "Photoshop's format"},
                                                           {"gimp xcf", "GIMP's format"},
                                                           {"DDS ", "DDS"},
                                                           {"qoif", "QOI"}}};
  for (const auto& [signature, kind] : kinds) {
    if (starts_with(start, signature)) return refusal_of(kind);
  }
  const ByteView box = start.subspan(std::min<std::size_t>(start.size(), 4));
  if (starts_with(box, "ftypcrx")) return refusal_of(camera_raw);
  if (starts_with(box, "ftyp")) return "video files are not supported; pipe their frames from ffmpeg";
  return std::nullopt;
}

std::optional<std::string> refusal_by_extension(std::string_view extension) {
  constexpr std::array<Named<std::string_view>, 13> kinds{
      {{"3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f",
        camera_raw},
       {"j2c j2k jp2 jpf jpx", "JPEG 2000"},
       {"jxr wdp", "JPEG XR"},
       {"exr", "OpenEXR"},
       {"psb psd", "Photoshop's format"},
       {"xcf", "GIMP's format"},
       {"dds", "DDS"},
       {"qoi", "QOI"},
       {"ico", "ICO"},
       {"pcx", "PCX"},
       {"sgi", "SGI"},
       {"svg svgz", "SVG"},
       {"dpx", "DPX"}}};
  for (const auto& [extensions, kind] : kinds) {
    if (std::ranges::count(split(extensions, ' '), extension) > 0) return refusal_of(kind);
  }
  return std::nullopt;
}

std::optional<std::string> refusal_of_raw_tiff(ByteView file, std::string_view name) {
  const std::vector<Exif> images = Exif::parse_with_sub_images(file);
  const bool is_canon = file.size() > 8 && starts_with(file.subspan(8), "CR\2\0"sv);
  const bool is_raw = is_canon || std::ranges::any_of(images, has_raw_tags) ||
                      std::ranges::any_of(images, is_dng_thumbnail) ||
                      refusal_by_extension(extension_of(name)) == refusal_of(camera_raw);
  return is_raw ? std::optional(refusal_of(camera_raw)) : std::nullopt;
}

}  // namespace gpuc

#include "io/codecs/jpeg_attachments.hpp"

#include <algorithm>
#include <cstring>

#include "base/byte_reader.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {
namespace {

bool holds_bytes(ByteView bytes, std::string_view part) {
  return !bytes.empty() && memmem(bytes.data(), bytes.size(), part.data(), part.size()) != nullptr;
}

// Phones list gain maps and depth maps with no type, as some programs do frames, but label them in their own metadata.
bool starts_with_auxiliary_image(ByteView trailer) {
  const ByteView start = trailer.first(std::min(trailer.size(), 8 * kibibyte));
  return std::ranges::any_of(std::array{"hdr-gain-map", "HDRGainMap", "iso:ts:21496", "pixeldatainfo"},
                             [&](const char* label) { return holds_bytes(start, label); });
}

// The pictures that stand beside the first, as in a stereo pair, rather than serve it.
std::size_t count_listed_frames(ByteView index, ByteView trailer) {
  constexpr std::uint16_t entries_tag = 0xb002;
  constexpr std::size_t entry_size = 16;
  constexpr std::uint32_t multi_frame_class = 2;
  const std::optional<Exif> tags = Exif::parse(index);
  if (!tags || !tags->main.contains(entries_tag)) return 1;
  const ByteView entries = tags->main.at(entries_tag).value;
  const bool untyped_are_frames = !starts_with_auxiliary_image(trailer);
  std::size_t frames = 1;
  for (std::size_t at = entry_size; at + entry_size <= entries.size(); at += entry_size) {
    const std::uint32_t kind = ByteReader(entries.subspan(at), tags->order).read<std::uint32_t>() >> 16 & 0xff;
    if (kind == multi_frame_class || (kind == 0 && untyped_are_frames)) ++frames;
  }
  return frames;
}

}  // namespace

void note_jpeg_attachments(Image& image, ByteView index, ByteView trailer) {
  constexpr std::string_view start_of_image = "\xff\xd8\xff";
  if (is_padding(trailer)) return;
  if (holds_bytes(trailer, "ftypmp4") || holds_bytes(trailer, "ftypisom") || holds_bytes(trailer, "ftypqt")) {
    image.warnings.emplace_back("it has a video after the picture; only the picture is used");
    image.omissions.emplace_back("the video in its trailer");
  } else if (index.empty() && starts_with(trailer, start_of_image) && !starts_with_auxiliary_image(trailer)) {
    image.warnings.emplace_back("it has more frames; only the first is used, as JPEG cannot be read as a stream");
    image.omissions.emplace_back("its other frames");
  } else if (const std::size_t frames = count_listed_frames(index, trailer); frames > 1) {
    image.note_unread(frames, "frames");
  } else if (holds_bytes(trailer, start_of_image)) {
    image.omissions.emplace_back("a second picture, such as a gain map or a preview");
  } else {
    image.note_trailer(trailer);
  }
}

}  // namespace gpuc

#pragma once

#include <avif/avif.h>

#include "base/late_function.hpp"
#include "io/codecs/animation.hpp"

#define AVIF(name) GPUC_LATE(libavif, avif##name)

namespace gpuc {

/// Its structures change between versions, so it must be the one whose header gpuc was built with.
constexpr LateLibrary libavif{GPUC_AVIF_LIBRARY, "AVIF needs libavif; install the package that has " GPUC_AVIF_LIBRARY};

/// A quarter turn anticlockwise, so many times, and then perhaps a mirror.
struct AvifTurn {
  enum class Mirror : std::uint8_t { TopToBottom, LeftToRight, None };

  std::uint8_t quarters;
  Mirror mirror;
};

/// For each of EXIF's orientations, from 1.
constexpr std::array<AvifTurn, 8> avif_turns{{{0, AvifTurn::Mirror::None},
                                              {0, AvifTurn::Mirror::LeftToRight},
                                              {2, AvifTurn::Mirror::None},
                                              {0, AvifTurn::Mirror::TopToBottom},
                                              {1, AvifTurn::Mirror::TopToBottom},
                                              {3, AvifTurn::Mirror::None},
                                              {3, AvifTurn::Mirror::TopToBottom},
                                              {1, AvifTurn::Mirror::None}}};

inline std::uint8_t& mirror_of(avifImage& image) {
#if AVIF_VERSION_MAJOR >= 1
  return image.imir.axis;
#else
  return image.imir.mode;
#endif
}

/// Describes RGB or RGBA pixels, which it does not own.
inline avifRGBImage avif_view_of(const Array& pixels, const avifImage& coded) {
  const PixelLayout layout = layout_of(pixels);
  avifRGBImage view;
  AVIF(RGBImageSetDefaults)(&view, &coded);
  view.depth = static_cast<std::uint32_t>(layout.depth);
  view.format = layout.has_alpha() ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  view.pixels = pixels.bytes().data();
  view.rowBytes = narrow<std::uint32_t>(layout.row_bytes());
  return view;
}

}  // namespace gpuc

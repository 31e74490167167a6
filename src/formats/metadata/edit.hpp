#pragma once

#include <array>

#include "base/names.hpp"
#include "formats/metadata/metadata.hpp"

namespace gpuc {

enum class MetadataPolicy { All, NoGps, Copyright, None };

constexpr std::array<Named<MetadataPolicy>, 4> metadata_policies{{{"all", MetadataPolicy::All},
                                                                  {"no-gps", MetadataPolicy::NoGps},
                                                                  {"copyright", MetadataPolicy::Copyright},
                                                                  {"none", MetadataPolicy::None}}};

/// EXIF's code, from 1 (upright) to 8; XMP's if EXIF has none.
int orientation_of(const Metadata& metadata);

/// What is true of the picture that is about to be written.
struct PictureFacts {
  std::size_t width = 0;
  std::size_t height = 0;
  int orientation = 1;  ///< Kept under every policy, since it decides how the picture looks.
  bool transposed = false;
  bool converted_to_srgb = false;
};

/// Keeps what the policy allows, makes it true of the new picture, and drops previews of the old one. What cannot be
/// parsed is kept only under All. The ICC profile goes only if the picture was converted.
Metadata edit_metadata(Metadata metadata, MetadataPolicy policy, const PictureFacts& facts);

}  // namespace gpuc

#pragma once

#include <array>

#include "base/names.hpp"
#include "io/metadata/metadata.hpp"
#include "io/metadata/reframing.hpp"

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
  Reframing frame;
  int orientation = 1;  ///< Kept under every policy, since it decides how the picture looks.
  bool converted_to_srgb = false;
  bool has_profile = false;
  bool has_all_samples = true;  ///< False if frames or bands were left out, or their type changed.
  bool holds_texts = true;      ///< If not, the author, copyright and description among them move to EXIF.
};

struct EditedMetadata {
  Metadata metadata;
  bool position_removed = false;
  std::vector<std::string> losses;  ///< Content that had to go though the policy keeps all, as in Image::omissions.
};

/// Keeps what the policy allows, updates it to match the new picture, and drops previews of the old one.
/// What cannot be parsed is kept only under All, and only if the geometry is unchanged. The profile is left to the
/// caller.
EditedMetadata edit_metadata(Metadata metadata, MetadataPolicy policy, const PictureFacts& facts);

}  // namespace gpuc

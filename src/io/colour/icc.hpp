#pragma once

#include <memory>
#include <optional>

#include <lcms2.h>

#include "base/bytes.hpp"
#include "io/colour/cicp.hpp"

// ICC profiles, through Little CMS.

namespace gpuc {

using ProfileHandle = std::unique_ptr<std::remove_pointer_t<cmsHPROFILE>, decltype(&cmsCloseProfile)>;

/// Null if the bytes are not a profile.
ProfileHandle open_profile(ByteView icc);

/// What it calls itself, with a question mark for each character that is not ASCII.
std::string description_of(const ProfileHandle& profile);

/// Throws if the tag is missing or damaged, or the curve does not rise.
ToneCurve read_curve(const ProfileHandle& profile, cmsTagSignature tag);

/// Version 4.4 lets a profile name its space by code points, which is how one says that it is HDR.
std::optional<Cicp> read_cicp(const ProfileHandle& profile);

/// The same arguments always give the same bytes.
Bytes make_rgb_profile(const Primaries& primaries, const ToneCurves& curves);
Bytes make_grey_profile(const ToneCurve& curve);

}  // namespace gpuc

#pragma once

#include "pipeline/context.hpp"

namespace gpuc::imgproc {

/// For a rendition that the device renders: whether that also encodes it, and whether the host needs its pixels.
void choose_encoder(const StageContext& context, const Picture& picture, Rendition& rendition);

/// For -v. With no reason, the device encodes it.
void report_encoder(const StageContext& context, const Picture& picture, const Rendition& rendition,
                    std::string_view reason);

}  // namespace gpuc::imgproc

#pragma once

#include "pipeline/work.hpp"

// The settings for a contact sheet, or for a terminal.

namespace gpuc::imgproc {

/// The look's output settings are for the sheet itself. Throws usage errors.
Viewing viewing_for(const ImgprocOptions& options, const Paths& paths, const Look& look, const Invocation& call);

/// The look's operations, with a result that can be shown. It does not yet fit.
Look look_for_viewing(const Look& look, const Viewing& viewing);

/// Makes the results small enough to show. It is the last change to the looks.
void fit_for_viewing(const std::vector<Look>& looks, const Viewing& viewing);

}  // namespace gpuc::imgproc

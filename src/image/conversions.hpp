#pragma once

#include "image/profile.hpp"
#include "image/step.hpp"

// The steps that the planner puts between operations.

namespace gpuc::image::conversion {

StepPointer decode_srgb();
StepPointer encode_srgb();
StepPointer decode_profile(const ToneCurves& curves);
StepPointer encode_profile(const ToneCurves& curves);
StepPointer transform(const Matrix3& matrix);
StepPointer premultiply();
StepPointer unpremultiply();
StepPointer clip();
StepPointer clip_alpha();
StepPointer flatten(const Triple& background);

}  // namespace gpuc::image::conversion

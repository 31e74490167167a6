// Included once for each type, which is `real`. PICK chooses between a float's form and a double's.
#include "basic.glsl"
#include "powers.glsl"
#include "angles.glsl"
#include "erf.glsl"

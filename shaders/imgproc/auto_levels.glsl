// Stretches the levels linearly. The parameters are the value that becomes black, and the gain.

vec4 auto_levels(vec4 c, uint at) { return vec4(to_unit((c.rgb - parameter(at)) * parameter(at + 1)), c.a); }

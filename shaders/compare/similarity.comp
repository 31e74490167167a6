// Compares two pictures, a tile to a workgroup: the sum of SSIM over the windows whose top left corners lie in the
// tile, and the squared and the largest error of its samples. src/image/similarity.cpp adds the tiles up.
#version 460

const uint TILE = 16, WINDOW = 11, SIDE = TILE + WINDOW - 1, GROUP_SIZE = 128;
const float LUMINANCE_CONSTANT = 0.01 * 0.01, CONTRAST_CONSTANT = 0.03 * 0.03;
layout(local_size_x = GROUP_SIZE) in;
layout(constant_id = 0) const uint BITS = 8;

layout(push_constant) uniform Parameters {
  uint width, height, channels;
  float weights[WINDOW];
};
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) writeonly buffer Sums { float sums[]; };

shared vec2 pairs[SIDE * SIDE];
shared vec4 moments[SIDE * TILE];  // Filtered across: a, b, a^2 + b^2 and a b.

uvec2 corner;
float ssim = 0, squared_error = 0, max_error = 0;

void load_channel(uint channel) {
  const uint per_word = 32 / BITS, white = (1 << BITS) - 1;
  for (uint i = gl_LocalInvocationIndex; i < SIDE * SIDE; i += GROUP_SIZE) {
    uvec2 within = uvec2(i % SIDE, i / SIDE), place = min(corner + within, uvec2(width, height) - 1);
    uint index = (place.y * width + place.x) * channels + channel;
    vec2 levels = vec2(uvec2(a[index / per_word], b[index / per_word]) >> index % per_word * BITS & white);
    pairs[i] = levels / float(white);
    bool is_own = all(lessThan(within, uvec2(TILE))) && place == corner + within;
    float error = is_own ? abs(levels.x - levels.y) : 0;
    squared_error += error * error;
    max_error = max(max_error, error);
  }
}

void filter_across() {
  for (uint i = gl_LocalInvocationIndex; i < SIDE * TILE; i += GROUP_SIZE) {
    vec4 sum = vec4(0);
    for (uint tap = 0; tap < WINDOW; tap++) {
      vec2 pair = pairs[i / TILE * SIDE + i % TILE + tap];
      sum += weights[tap] * vec4(pair, dot(pair, pair), pair.x * pair.y);
    }
    moments[i] = sum;
  }
}

void add_windows() {
  for (uint i = gl_LocalInvocationIndex; i < TILE * TILE; i += GROUP_SIZE) {
    vec4 means = vec4(0);
    for (uint tap = 0; tap < WINDOW; tap++) means += weights[tap] * moments[i + tap * TILE];
    float product = means.x * means.y, squares = dot(means.xy, means.xy);
    if (any(greaterThan(corner + uvec2(i % TILE, i / TILE) + WINDOW, uvec2(width, height)))) continue;
    ssim += (2 * product + LUMINANCE_CONSTANT) * (2 * (means.w - product) + CONTRAST_CONSTANT) /
            ((squares + LUMINANCE_CONSTANT) * (means.z - squares + CONTRAST_CONSTANT));
  }
}

void main() {
  uint tile = gl_WorkGroupID.x, across = (width + TILE - 1) / TILE, lane = gl_LocalInvocationIndex;
  corner = uvec2(tile % across, tile / across) * TILE;
  for (uint channel = 0; channel < channels; channel++) {
    load_channel(channel);
    barrier();
    filter_across();
    barrier();
    add_windows();
  }

  barrier();
  moments[lane] = vec4(ssim, squared_error, max_error, 0);
  for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
    barrier();
    if (lane < stride) {
      vec4 own = moments[lane], other = moments[lane + stride];
      moments[lane] = vec4(own.xy + other.xy, max(own.z, other.z), 0);
    }
  }
  barrier();
  if (lane < 3) sums[3 * tile + lane] = moments[0][lane];
}

// What a Shadertoy shader expects to find, built on a compute shader. The user's text follows, and then a main that
// calls the two functions at the end. Each four invocations cover a square of pixels, as a fragment shader's would,
// which gives derivatives. Every name of our own starts with gpuc_.
#extension GL_KHR_shader_subgroup_quad : enable

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer gpuc_Band { uint gpuc_pixels[]; };

// Each picture is followed by its halvings, with rows from the bottom.
layout(binding = 1) readonly buffer gpuc_Channels {
  uvec4 gpuc_channels[4];  // Width, height, first texel and last level.
  uint gpuc_texels[];
};

layout(push_constant) uniform gpuc_Frame {
  vec4 mouse;
  vec4 date;
  vec3 resolution;
  float time;
  float delta;
  int frame;
  uint first_row;
  uint rows;
} gpuc_frame;

// Variables rather than macros, since a shader may declare its own of the same name in a function.
vec3 iResolution = gpuc_frame.resolution;
float iTime = gpuc_frame.time, iTimeDelta = gpuc_frame.delta, iFrameRate = 1 / gpuc_frame.delta;
int iFrame = gpuc_frame.frame;
vec4 iMouse = gpuc_frame.mouse, iDate = gpuc_frame.date;
float iChannelTime[4];
vec3 iChannelResolution[4] = vec3[4](vec3(gpuc_channels[0].xy, 1), vec3(gpuc_channels[1].xy, 1),
                                     vec3(gpuc_channels[2].xy, 1), vec3(gpuc_channels[3].xy, 1));
const float iSampleRate = 44100;

// Columns count from the left and rows of this band from its top.
uvec2 gpuc_place = gl_WorkGroupID.xy * 8 + uvec2(gl_LocalInvocationIndex >> 2 & 3, gl_LocalInvocationIndex >> 4) * 2 +
                   uvec2(gl_LocalInvocationIndex & 1, gl_LocalInvocationIndex >> 1 & 1);
vec4 gpuc_frag_coord = vec4(gpuc_place.x + 0.5, gpuc_frame.resolution.y - (gpuc_frame.first_row + gpuc_place.y) - 0.5, 0.5, 1);
bool gpuc_discarded = false;

#define gpuc_DERIVATIVES(T)                                                                                     \
  T gpuc_dFdx(T v) { return (subgroupQuadSwapHorizontal(v) - v) * ((gpuc_place.x & 1) == 0 ? 1.0 : -1.0); } \
  T gpuc_dFdy(T v) { return (subgroupQuadSwapVertical(v) - v) * ((gpuc_place.y & 1) == 0 ? -1.0 : 1.0); }   \
  T gpuc_fwidth(T v) { return abs(gpuc_dFdx(v)) + abs(gpuc_dFdy(v)); }
gpuc_DERIVATIVES(float)
gpuc_DERIVATIVES(vec2)
gpuc_DERIVATIVES(vec3)
gpuc_DERIVATIVES(vec4)

struct gpuc_sampler2D {
  int channel;
};
const gpuc_sampler2D iChannel0 = {0}, iChannel1 = {1}, iChannel2 = {2}, iChannel3 = {3};

ivec2 gpuc_textureSize(gpuc_sampler2D s, int level) { return max(ivec2(gpuc_channels[s.channel].xy) >> level, 1); }

uint gpuc_first_texel(gpuc_sampler2D s, int level) {
  uint first = gpuc_channels[s.channel].z;
  for (int i = 0; i < level; i++) first += gpuc_textureSize(s, i).x * gpuc_textureSize(s, i).y;
  return first;
}

vec4 gpuc_texel(uint first, ivec2 size, ivec2 at) {
  at = clamp(at, ivec2(0), size - 1);
  return unpackUnorm4x8(gpuc_texels[first + at.y * size.x + at.x]);
}

vec4 gpuc_texelFetch(gpuc_sampler2D s, ivec2 at, int level) {
  ivec2 size = gpuc_textureSize(s, level);
  if (uint(level) > gpuc_channels[s.channel].w || any(greaterThanEqual(uvec2(at), uvec2(size)))) return vec4(0);
  return gpuc_texel(gpuc_first_texel(s, level), size, at);
}

// The picture repeats.
vec4 gpuc_bilinear(gpuc_sampler2D s, vec2 uv, int level) {
  ivec2 size = gpuc_textureSize(s, level);
  uint first = gpuc_first_texel(s, level);
  vec2 at = fract(uv) * size - 0.5, weight = fract(at);
  ivec2 low = (ivec2(floor(at)) + size) % size, high = (low + 1) % size;
  return mix(mix(gpuc_texel(first, size, low), gpuc_texel(first, size, ivec2(high.x, low.y)), weight.x),
             mix(gpuc_texel(first, size, ivec2(low.x, high.y)), gpuc_texel(first, size, high), weight.x), weight.y);
}

vec4 gpuc_textureLod(gpuc_sampler2D s, vec2 uv, float level) {
  level = level > 0 ? min(level, gpuc_channels[s.channel].w) : 0;
  vec4 finer = gpuc_bilinear(s, uv, int(level));
  return fract(level) == 0 ? finer : mix(finer, gpuc_bilinear(s, uv, int(level) + 1), fract(level));
}

float gpuc_level(gpuc_sampler2D s, vec2 across, vec2 up) {
  vec2 size = gpuc_textureSize(s, 0);
  return log2(max(max(length(across * size), length(up * size)), 1e-9));
}

vec4 gpuc_textureGrad(gpuc_sampler2D s, vec2 uv, vec2 across, vec2 up) {
  return gpuc_textureLod(s, uv, gpuc_level(s, across, up));
}

vec4 gpuc_texture(gpuc_sampler2D s, vec2 uv, float bias) {
  return gpuc_textureLod(s, uv, gpuc_level(s, gpuc_dFdx(uv), gpuc_dFdy(uv)) + bias);
}

vec4 gpuc_texture(gpuc_sampler2D s, vec2 uv) { return gpuc_texture(s, uv, 0); }

void gpuc_store(vec4 colour) {
  uint width = uint(gpuc_frame.resolution.x);
  if (gpuc_place.x >= width || gpuc_place.y >= gpuc_frame.rows) return;
  // The comparison turns NaN into black.
  colour = gpuc_discarded ? vec4(0) : mix(vec4(0), colour, greaterThan(colour, vec4(0)));
  gpuc_pixels[gpuc_place.y * width + gpuc_place.x] = packUnorm4x8(colour);
}

#define HW_PERFORMANCE 1
#define iGlobalTime iTime
#define discard gpuc_discarded = true
#define dFdx gpuc_dFdx
#define dFdy gpuc_dFdy
#define fwidth gpuc_fwidth
#define sampler2D gpuc_sampler2D
#define texture gpuc_texture
#define texture2D gpuc_texture
#define textureLod gpuc_textureLod
#define textureGrad gpuc_textureGrad
#define textureSize gpuc_textureSize
#define texelFetch gpuc_texelFetch

// Shadertoy computes in full precision whatever a shader asks for.
#define lowp highp
#define mediump highp

// Free names in WebGL that are keywords here.
#define buffer gpuc_buffer
#define shared gpuc_shared
#define precise gpuc_precise
#define sampler gpuc_sampler
#define texture1D gpuc_texture1D
#define texture3D gpuc_texture3D
#define textureCube gpuc_textureCube

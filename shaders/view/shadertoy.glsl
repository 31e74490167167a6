// What a Shadertoy shader expects to find, built on a compute shader. The user's text follows, and then a main that
// calls it and gpuc_store. Each four invocations cover a square of pixels, as a fragment shader's would,
// which gives derivatives. Every name of our own starts with gpuc_.
#extension GL_KHR_shader_subgroup_quad : enable

layout(local_size_x = 64) in;

// Textures have their rows from the bottom.
layout(binding = 0) uniform sampler2D iChannel0;
layout(binding = 1) uniform sampler2D iChannel1;
layout(binding = 2) uniform sampler2D iChannel2;
layout(binding = 3) uniform sampler2D iChannel3;

#ifdef gpuc_DRAWS_BUFFER
layout(binding = 4, rgba32f) uniform writeonly image2D gpuc_target;
#else
layout(binding = 4) writeonly buffer gpuc_Band { uint gpuc_pixels[]; };
#endif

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
vec3 iChannelResolution[4] = vec3[4](vec3(textureSize(iChannel0, 0), 1), vec3(textureSize(iChannel1, 0), 1),
                                     vec3(textureSize(iChannel2, 0), 1), vec3(textureSize(iChannel3, 0), 1));
const float iSampleRate = 44100;

// Columns count from the left and rows of this band from its top.
uvec2 gpuc_place = gl_WorkGroupID.xy * 8 + uvec2(gl_LocalInvocationIndex >> 2 & 3, gl_LocalInvocationIndex >> 4) * 2 +
                   uvec2(gl_LocalInvocationIndex & 1, gl_LocalInvocationIndex >> 1 & 1);
vec4 gpuc_frag_coord =
    vec4(gpuc_place.x + 0.5, gpuc_frame.resolution.y - (gpuc_frame.first_row + gpuc_place.y) - 0.5, 0.5, 1);
vec4 gpuc_frag_colour;
bool gpuc_discarded = false;

#define gpuc_DERIVATIVES(T)                                                                                     \
  T gpuc_dFdx(T v) { return (subgroupQuadSwapHorizontal(v) - v) * ((gpuc_place.x & 1) == 0 ? 1.0 : -1.0); } \
  T gpuc_dFdy(T v) { return (subgroupQuadSwapVertical(v) - v) * ((gpuc_place.y & 1) == 0 ? -1.0 : 1.0); }   \
  T gpuc_fwidth(T v) { return abs(gpuc_dFdx(v)) + abs(gpuc_dFdy(v)); }
gpuc_DERIVATIVES(float)
gpuc_DERIVATIVES(vec2)
gpuc_DERIVATIVES(vec3)
gpuc_DERIVATIVES(vec4)

// A compute shader's texture() always takes the first mip level, so the level is worked out here.
float gpuc_level(sampler2D s, vec2 uv) {
#ifdef gpuc_HAS_MIPMAPS
  vec2 texels = uv * textureSize(s, 0);
  return log2(max(max(length(gpuc_dFdx(texels)), length(gpuc_dFdy(texels))), 1e-9));
#else
  return 0;
#endif
}

vec4 gpuc_texture(sampler2D s, vec2 uv, float bias) { return textureLod(s, uv, gpuc_level(s, uv) + bias); }
vec4 gpuc_texture(sampler2D s, vec2 uv) { return gpuc_texture(s, uv, 0); }

// WebGL promises zeros outside the texture, and not every Vulkan driver does.
vec4 gpuc_texelFetch(sampler2D s, ivec2 at, int level) {
  if (uint(level) >= textureQueryLevels(s) || any(greaterThanEqual(uvec2(at), uvec2(textureSize(s, level)))))
    return vec4(0);
  return texelFetch(s, at, level);
}

void gpuc_store(vec4 colour) {
  uint width = uint(gpuc_frame.resolution.x);
  if (gpuc_place.x >= width || gpuc_place.y >= gpuc_frame.rows) return;
#ifdef gpuc_DRAWS_BUFFER
  if (!gpuc_discarded) imageStore(gpuc_target, ivec2(gpuc_frag_coord.xy), colour);
#else
  // The comparison turns NaN into black.
  colour = gpuc_discarded ? vec4(0) : mix(vec4(0), colour, greaterThan(colour, vec4(0)));
  gpuc_pixels[gpuc_place.y * width + gpuc_place.x] = packUnorm4x8(colour);
#endif
}

#define HW_PERFORMANCE 1
#define iGlobalTime iTime
#define discard gpuc_discarded = true
#define dFdx gpuc_dFdx
#define dFdy gpuc_dFdy
#define fwidth gpuc_fwidth
#define texture gpuc_texture
#define texture2D gpuc_texture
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

// What the conversions between planar YUV and RGB share. They do the same arithmetic as src/io/codecs/yuv.cpp. Each
// reads the samples of one frame, and an invocation writes one word of the result.
layout(local_size_x = 128) in;
layout(constant_id = 0) const uint STORED_BITS = 8;  // Of a sample, in both.
const uint PER_WORD = 32 / STORED_BITS;

// The same as ChromaAxis in src/io/codecs/yuv.hpp.
struct Axis {
  int pixels, is_halved, is_cosited, fields;
};

// The same as YuvParameters in src/image/device_yuv.cpp.
layout(push_constant) uniform Frame {
  int matrix[9], input_offset[3], result_offset[3], shift;
  Axis across, down;
  uint bits, channels, result_samples;
} frame;

layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) writeonly buffer Output { uint outputs[]; };

int input_sample(uint index) {
  return int(bitfieldExtract(inputs[index / PER_WORD], int(index % PER_WORD * STORED_BITS), int(STORED_BITS)));
}

int chroma_count(Axis axis) { return axis.is_halved != 0 ? (axis.pixels + 1) / 2 : axis.pixels; }

// The index in the frame of `place` in one field of interlaced video, clamped to that field.
uint in_field(Axis axis, int place, int field, int count) {
  return uint(clamp(place, 0, (count - 1 - field) >> (axis.fields - 1)) * axis.fields + field);
}

// One channel of the colour matrix's result, clamped to `most`.
uint transformed(uint channel, ivec3 samples, int most) {
  ivec3 weights = ivec3(frame.matrix[3 * channel], frame.matrix[3 * channel + 1], frame.matrix[3 * channel + 2]);
  ivec3 terms = weights * (samples - ivec3(frame.input_offset[0], frame.input_offset[1], frame.input_offset[2]));
  return uint(clamp((frame.result_offset[channel] + terms.x + terms.y + terms.z) >> frame.shift, 0, most));
}

// The includer defines this.
uint result_sample(uint index);

void main() {
  uint first = gl_GlobalInvocationID.x * PER_WORD, word = 0;
  if (first >= frame.result_samples) return;
  for (uint i = 0; i < PER_WORD; i++)
    word |= result_sample(min(first + i, frame.result_samples - 1)) << i * STORED_BITS;
  outputs[gl_GlobalInvocationID.x] = word;
}

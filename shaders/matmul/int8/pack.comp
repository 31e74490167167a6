#version 460
// Stores one operand of i8 in the form that layout.glsl describes.
#include "layout.glsl"
#define MORE_PUSH_CONSTANTS LAYOUT_CONSTANTS
#include "../chunks.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool IS_B = false;
layout(binding = 2) writeonly buffer Packed { Chunk packed_chunks[]; };

shared Chunk transposed[4 * gl_WorkGroupSize.x];

// A thread copies one chunk. Neighbours take the same chunk of four rows, so that reads and writes both come in runs.
void pack_a(uint thread) {
  uint row = thread / (4 * line_chunks) * 4 + thread % 4, chunk = thread / 4 % line_chunks;
  if (row >= a_lines) return;
  packed_chunks[CHUNK_INDEX(a_lines, gl_WorkGroupID.z, row, chunk)] = a_chunk(row, chunk * CHUNK_BYTES);
}

// Four neighbours in a row of B. Past the last column they are junk, on which no stored entry depends.
uint b_word(uint d, uint column) {
  uint at = b_first + d * n + column, last = (b_first + depth * n - 1) / 4, shift = at % 4 * 8;
  uint word = uint(b_words[min(at / 4, last)]);
  if (!N_ALIGNED) word = word >> shift | uint(b_words[min(at / 4 + 1, last)]) << 1 << 31 - shift;
  return d < depth ? word : 0;
}

// A thread transposes a chunk of each of four columns. They go by way of shared memory, so that writes come in runs.
void pack_b(uint thread) {
  uint column = thread % (b_lines / 4) * 4, first_d = thread / (b_lines / 4) * CHUNK_BYTES;
  Chunk chunks[4];
  UNROLL(i, CHUNK_WORDS) {
    uvec4 rows;
    UNROLL(d, 4) rows[d] = b_word(first_d + 4 * i + d, column);
    UNROLL(j, 4) {
      uvec4 bytes = rows >> 8 * j & 0xff;
      chunks[j][i] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
    }
  }
  UNROLL(j, 4) transposed[4 * gl_LocalInvocationID.x + j] = chunks[j];
  barrier();
  UNROLL(pass, 4) {
    uint own = pass * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    uint slot = 4 * (thread - gl_LocalInvocationID.x) + own, chunk = slot / b_lines;
    if (chunk < line_chunks)
      packed_chunks[CHUNK_INDEX(b_lines, gl_WorkGroupID.z, slot % b_lines, chunk)] = transposed[own];
  }
}

void main() {
  uint thread = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  if (IS_B) {
    pack_b(thread);
  } else {
    pack_a(thread);
  }
}

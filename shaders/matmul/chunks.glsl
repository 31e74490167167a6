// Reads narrow elements as they are stored, a Chunk of CHUNK_WORDS words at a time. Edges are as in vectors.glsl.
#include "operands.glsl"

layout(constant_id = 22) const bool WHOLE_STEPS = false;

#if CHUNK_WORDS == 4
#define Chunk uvec4
#else
#define Chunk uvec2
#endif
const uint PER_CHUNK = CHUNK_WORDS * PER_WORD, BITS = 32 / PER_WORD;

layout(binding = 0) readonly buffer AChunks { Chunk a_chunks[]; };
layout(binding = 1) readonly buffer BChunks { Chunk b_chunks[]; };

// Loads a chunk from the element `at`, wherever that lies in its word. What lies past the element `last` is arbitrary.
#define LOAD_UNALIGNED(chunk, source, at, last)                                                       \
  uint words[CHUNK_WORDS + 1], shift = (at) % PER_WORD * BITS;                                        \
  UNROLL(i, CHUNK_WORDS + 1) words[i] = uint(source[min((at) / PER_WORD + i, (last) / PER_WORD)]);    \
  UNROLL(i, CHUNK_WORDS) chunk[i] = words[i] >> shift | words[i + 1] << 1 << 31 - shift;

Chunk a_chunk(uint row, uint d) {
  Chunk chunk = Chunk(0);
  uint first = a_first + min(row, m - 1) * k;
  if (K_ALIGNED) {
    if (WHOLE_STEPS || d < depth) chunk = a_chunks[first / PER_CHUNK + d / PER_CHUNK];
  } else {
    LOAD_UNALIGNED(chunk, a_words, first + d, first + depth - 1)
    int bits_inside = (int(depth) - int(d)) * int(BITS);
    UNROLL(i, CHUNK_WORDS) chunk[i] = bitfieldExtract(chunk[i], 0, clamp(bits_inside - 32 * int(i), 0, 32));
  }
  return chunk;
}

Chunk b_chunk(uint d, uint column) {
  Chunk chunk = Chunk(0);
  if (N_ALIGNED) {
    uint first = (b_first + min(column, n - PER_CHUNK)) / PER_CHUNK;
    if (WHOLE_STEPS || d < depth) chunk = b_chunks[first + d * (n / PER_CHUNK)];
  } else {
    LOAD_UNALIGNED(chunk, b_words, b_first + d * n + column, b_first + depth * n - 1)
    if (d >= depth) chunk = Chunk(0);
  }
  return chunk;
}

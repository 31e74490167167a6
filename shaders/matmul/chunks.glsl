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

// Pieces together `count` elements from anywhere, and leaves the rest of the chunk zero.
#define PIECE_TOGETHER(chunk, words, at, count)                                             \
  UNROLL(i, PER_CHUNK) if (i < (count)) {                                                   \
    uint word = uint(words[((at) + i) / PER_WORD]) >> ((at) + i) % PER_WORD * BITS;         \
    chunk[i / PER_WORD] |= (word & (1u << BITS) - 1) << i % PER_WORD * BITS;                \
  }

Chunk a_chunk(uint row, uint d) {
  Chunk chunk = Chunk(0);
  uint first = a_first + min(row, m - 1) * k;
  if (K_ALIGNED) {
    if (WHOLE_STEPS || d < depth) chunk = a_chunks[first / PER_CHUNK + d / PER_CHUNK];
  } else if (d < depth) {
    PIECE_TOGETHER(chunk, a_words, first + d, depth - d)
  }
  return chunk;
}

Chunk b_chunk(uint d, uint column) {
  Chunk chunk = Chunk(0);
  if (N_ALIGNED) {
    if (WHOLE_STEPS || d < depth) chunk = b_chunks[(b_first + min(column, n - PER_CHUNK)) / PER_CHUNK + d * (n / PER_CHUNK)];
  } else if (d < depth && column < n) {
    PIECE_TOGETHER(chunk, b_words, b_first + d * n + column, n - column)
  }
  return chunk;
}

// One workgroup takes one strip of a picture. Its row of the table is the same as StripRow in src/png/encoder.cpp.
#include "common/batch.glsl"
#include "common/unroll.glsl"

// Each "at" is in the elements of its own buffer.
struct Strip {
  uint pixels_at, row_bytes, pixel_bytes, sample_bytes;
  uint top, size;  // Its first row, and its bytes once filtered.
  uint filtered_at, report_at, sample_first, sample_size;
  uint code_at, coded_at, first_bit;
} strip;

void load_strip() {
  uint at = find_row();
  strip = Strip(table[at], table[at + 1], table[at + 2], table[at + 3], table[at + 4], table[at + 5], table[at + 6],
                table[at + 7], table[at + 8], table[at + 9], table[at + 10], table[at + 11], table[at + 12]);
}

// An invocation takes so many bytes at a time, as a uvec4.
const uint RUN = 16;

uint byte_of(uint word, uint index) { return bitfieldExtract(word, int(8 * index), 8); }

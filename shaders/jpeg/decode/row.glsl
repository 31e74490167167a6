// The rest of a picture's row when decoding: the same as DecodingRow in src/jpeg/decoder.cpp.
#include "../frame.glsl"

// Each "at" is in the elements of its own buffer.
struct Row {
  uint interval_blocks;
  uint subsequences, subsequence_bits, rounds;
  uint codes_at, subsequences_at, stream_at;
  uint states_at, totals_at, starts_at, faults_at, planes_at, pixels_at;
} row;

void load_row() {
  uint at = load_frame();
  row = Row(table[at], table[at + 1], table[at + 2], table[at + 3], table[at + 4], table[at + 5], table[at + 6],
            table[at + 7], table[at + 8], table[at + 9], table[at + 10], table[at + 11], table[at + 12]);
}

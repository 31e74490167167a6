// The rest of a picture's row when encoding: the same as EncodingRow in src/jpeg/encoder.cpp.
#include "../frame.glsl"

// Each "at" is in the elements of its own buffer.
struct Row {
  uint tables_at, pixels_at, planes_at, summaries_at, coded_at, bit_totals_at;
  uint stream_bytes, stream_at, zero_totals_at, stuffed_at, stuffed_words;
  uint counts_at;
} row;

void load_row() {
  uint at = load_frame();
  row = Row(table[at], table[at + 1], table[at + 2], table[at + 3], table[at + 4], table[at + 5], table[at + 6],
            table[at + 7], table[at + 8], table[at + 9], table[at + 10], table[at + 11]);
}

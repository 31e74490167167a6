// Applies the Paeth filter, and reports what the host needs to choose a code: how often each byte occurs, the two sums
// of the Adler-32 checksum, and a sample of the bytes.
#version 460
#include "row.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;

layout(binding = 1) readonly buffer Pixels { uint pixels[]; };
layout(binding = 2) writeonly buffer Filtered { uvec4 filtered[]; };
layout(binding = 3) writeonly buffer Reports { uint reports[]; };

// Within a report, as Report in src/png/encoder.cpp.
const uint SUMS = 256, SAMPLE = 258;
const uint PAETH = 4, ADLER_MODULUS = 65521;

shared uint counts[256];
shared uint sums[2];

// Zero outside the picture. PNG has the high byte of a sample first.
int byte_at(uint y, uint x, bool is_inside) {
  uint index = is_inside ? y * strip.row_bytes + (x ^ strip.sample_bytes - 1) : 0;
  int value = int(byte_of(pixels[strip.pixels_at + index / 4], index % 4));
  return is_inside ? value : 0;
}

// Column 0 holds the filter's number.
uint filtered_byte(uint y, uint column, bool exists) {
  uint x = column - 1, step = strip.pixel_bytes;
  bool has_own = exists && column > 0, has_left = exists && column > step;
  int left = byte_at(y, x - step, has_left), above = byte_at(y - 1, x, has_own && y > 0);
  int corner = byte_at(y - 1, x - step, has_left && y > 0);
  int to_left = abs(above - corner), to_above = abs(left - corner), to_corner = abs(left + above - 2 * corner);
  int prediction = to_left <= min(to_above, to_corner) ? left : to_above <= to_corner ? above : corner;
  return exists && column == 0 ? PAETH : uint(byte_at(y, x, has_own) - prediction) & 0xff;
}

void main() {
  load_strip();
  uint lane = gl_LocalInvocationIndex;
  for (uint i = lane; i < 256; i += GROUP_SIZE) counts[i] = 0;
  if (lane < 2) sums[lane] = 0;
  barrier();

  uint plain_sum = 0, weighted_sum = 0;
  for (uint first = RUN * lane; first < strip.size; first += RUN * GROUP_SIZE) {
    uint y = strip.top + first / (strip.row_bytes + 1), column = first % (strip.row_bytes + 1);
    uint sum = 0, sum_by_place = 0;
    uvec4 run = uvec4(0);
    [[dont_unroll]] for (uint start = 0; start < RUN; start += 4) {
      uint word = 0;
      UNROLL(i, 4) {
        bool exists = first + start + i < strip.size;
        uint value = filtered_byte(y, column, exists);
        if (exists) atomicAdd(counts[value], 1);
        word |= value << 8 * i;
        sum += value;
        sum_by_place += (start + i) * value;
        bool ends_row = column == strip.row_bytes;
        y += uint(ends_row);
        column = ends_row ? 0 : column + 1;
      }
      run = uvec4(run.yzw, word);
    }
    filtered[strip.filtered_at + first / RUN] = run;
    if (first >= strip.sample_first && first < strip.sample_first + strip.sample_size) {
      UNROLL(i, 4) reports[strip.report_at + SAMPLE + (first - strip.sample_first) / 4 + i] = run[i];
    }
    // In Adler's second sum, a byte counts once for itself and for each that follows it.
    plain_sum += sum;
    weighted_sum =
        (weighted_sum + (strip.size - first) % ADLER_MODULUS * sum + ADLER_MODULUS - sum_by_place) % ADLER_MODULUS;
  }
  atomicAdd(sums[0], plain_sum);
  atomicAdd(sums[1], weighted_sum);
  barrier();

  for (uint i = lane; i < 256; i += GROUP_SIZE) reports[strip.report_at + i] = counts[i];
  if (lane == 0) reports[strip.report_at + SUMS] = (1 + sums[0]) % ADLER_MODULUS;
  if (lane == 1) reports[strip.report_at + SUMS + 1] = (strip.size + sums[1]) % ADLER_MODULUS;
}

// Dequantisation and the inverse DCT: takes one block from its coefficients, in `samples`, to its place in the planes.
// The includer declares `faults` and `planes`.
layout(constant_id = 0) const bool STOPS_AT_COEFFICIENTS = false;

// No real picture has values this large, and libjpeg's answer for them depends on the processor.
bool is_extreme() {
  uint all_bits = 0;
  UNROLL(i, 64) all_bits |= samples[i] + 0x4000;
  return all_bits >= 0x8000;
}

uint four_bytes(ivec4 v) { return v.x | v.y << 8 | v.z << 16 | v.w << 24; }

// `quantisation_at` is where the three tables start among the picture's uploaded words.
void transform_block(Block block, uint index, uint quantisation_at) {
  if (STOPS_AT_COEFFICIENTS) {
    UNROLL(i, 32) planes[row.planes_at + 32 * index + i] = uvec2(samples[2 * i], samples[2 * i + 1]);
    return;
  }

  bool extreme = abs(samples[0]) >= 0x4000;
  UNROLL(i, 64) samples[i] *= int(code_word(quantisation_at + 64 * block.component + i));
  extreme = is_extreme() || extreme;
  UNROLL(column, 8) inverse_line(column, 8, 11);
  if (is_extreme() || extreme) faults[row.faults_at + EXTREME] = 1;
  UNROLL(y, 8) {
    inverse_line(8 * y, 1, 18);
    planes[row.planes_at + sample_index(block.component, 8 * block.at + uvec2(0, y)) / 8] =
        uvec2(four_bytes(clamp(load_four(8 * y, 1) + 128, 0, 255)),
              four_bytes(clamp(load_four(8 * y + 4, 1) + 128, 0, 255)));
  }
}

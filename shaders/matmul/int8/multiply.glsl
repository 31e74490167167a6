// Sums a tile of C from packed operands of i8. Include layout.glsl and fragment_tile.glsl first.
//
// Slabs go through shared memory, because fragments of i8 are slow to fill an element at a time. The next slab waits in
// registers. So do the fragments of a slab's last step, which gives the tensor cores work just after the barriers.
layout(binding = 0) readonly buffer PackedA { Chunk packed_a[]; };
layout(binding = 1) readonly buffer PackedB { Chunk packed_b[]; };

const uint STEP_CHUNKS = FRAGMENT_K / CHUNK_BYTES, SLAB_CHUNKS = DEPTH * STEP_CHUNKS;
const uint A_FETCHES = ROWS * SLAB_CHUNKS / THREADS, B_FETCHES = COLUMNS * SLAB_CHUNKS / THREADS;
// A slab is [line in its fragment][fragment][chunk]. 16 spare bytes put a fragment's lines in distinct banks.
const uint A_STRIDE = FRAGMENTS_DOWN * SLAB_CHUNKS + 16 / CHUNK_BYTES;
const uint B_STRIDE = FRAGMENTS_ACROSS * SLAB_CHUNKS + 16 / CHUNK_BYTES;

shared Chunk a_slab[FRAGMENT_M * A_STRIDE], b_slab[FRAGMENT_N * B_STRIDE];
Chunk a_fetched[A_FETCHES], b_fetched[B_FETCHES];
FragmentA from_a[DOWN];
FragmentB from_b[ACROSS];

// Where a slab's chunk number `i` lies. Every size is a power of two, so a thread's offset and a pass's can be added.
uint packed_offset(uint i) { return i / (GROUP * SLAB_CHUNKS) * GROUP * line_chunks + i % (GROUP * SLAB_CHUNKS); }
uint shared_offset(uint i, uint fragment_lines, uint stride) {
  uint line = i / (GROUP * SLAB_CHUNKS) * GROUP + i % GROUP;
  return line % fragment_lines * stride + line / fragment_lines * SLAB_CHUNKS + i / GROUP % SLAB_CHUNKS;
}

void fetch(uvec2 at) {
  UNROLL(pass, A_FETCHES) a_fetched[pass] = packed_a[at.x + packed_offset(pass * THREADS)];
  UNROLL(pass, B_FETCHES) b_fetched[pass] = packed_b[at.y + packed_offset(pass * THREADS)];
}

void write_slabs() {
  uint own_a = shared_offset(gl_LocalInvocationID.x, FRAGMENT_M, A_STRIDE);
  uint own_b = shared_offset(gl_LocalInvocationID.x, FRAGMENT_N, B_STRIDE);
  UNROLL(pass, A_FETCHES) a_slab[own_a + shared_offset(pass * THREADS, FRAGMENT_M, A_STRIDE)] = a_fetched[pass];
  UNROLL(pass, B_FETCHES) b_slab[own_b + shared_offset(pass * THREADS, FRAGMENT_N, B_STRIDE)] = b_fetched[pass];
  barrier();
}

void load_step(uint step) {
  uvec2 first = own_fragment() * SLAB_CHUNKS + step * STEP_CHUNKS;
  UNROLL(j, ACROSS) coopMatLoad(from_b[j], b_slab, first.y + j * SLAB_CHUNKS, B_STRIDE, COLUMN_MAJOR);
  UNROLL(i, DOWN) coopMatLoad(from_a[i], a_slab, first.x + i * SLAB_CHUNKS, A_STRIDE, ROW_MAJOR);
}

void multiply_step() {
  UNROLL(i, DOWN) UNROLL(j, ACROSS) sums[i * ACROSS + j] = coopMatMulAdd(from_a[i], from_b[j], sums[i * ACROSS + j]);
}

void multiply_tile(uvec2 corner, uint layer) {
  uvec2 at = uvec2(CHUNK_INDEX(a_lines, layer, corner.x, 0), CHUNK_INDEX(b_lines, layer, corner.y, 0));
  at += packed_offset(gl_LocalInvocationID.x);
  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
  UNROLL(i, DOWN) from_a[i] = FragmentA(0);
  UNROLL(j, ACROSS) from_b[j] = FragmentB(0);
  fetch(at);
  write_slabs();
  // The last fetch reads a slab past the end. The buffers have room for it.
  [[dont_unroll]] for (uint chunk = 0; chunk < line_chunks; chunk += SLAB_CHUNKS) {
    at += GROUP * SLAB_CHUNKS;
    fetch(at);
    UNROLL(step, DEPTH) {
      multiply_step();
      load_step(step);
    }
    barrier();
    write_slabs();
  }
  multiply_step();
}

// A workgroup's tile of C, of which each subgroup sums DOWN x ACROSS fragments. Include fragments.glsl and
// operands.glsl first.
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 128;
layout(constant_id = 1) const uint DOWN = 4;  // fragments that a subgroup owns
layout(constant_id = 2) const uint ACROSS = 4;
layout(constant_id = 3) const uint WORKERS_DOWN = 2;  // subgroups
layout(constant_id = 4) const uint WORKERS_ACROSS = 2;
layout(constant_id = 5) const uint DEPTH = 2;  // fragments along K in one iteration

const uint FRAGMENTS_DOWN = DOWN * WORKERS_DOWN, FRAGMENTS_ACROSS = ACROSS * WORKERS_ACROSS;
const uint ROWS = FRAGMENTS_DOWN * FRAGMENT_M, COLUMNS = FRAGMENTS_ACROSS * FRAGMENT_N;
const uint C_FRAGMENT = FRAGMENT_M * FRAGMENT_N;
const int ROW_MAJOR = gl_CooperativeMatrixLayoutRowMajor, COLUMN_MAJOR = gl_CooperativeMatrixLayoutColumnMajor;

FragmentC sums[DOWN * ACROSS];

// Room for a fragment from each subgroup. A fragment's layout in registers is opaque, so its elements can be addressed
// by row and column only in memory.
shared Sum spilled[WORKERS_DOWN * WORKERS_ACROSS * C_FRAGMENT];

// This subgroup's first fragment within the tile.
uvec2 own_fragment() { return uvec2(gl_SubgroupID % WORKERS_DOWN * DOWN, gl_SubgroupID / WORKERS_DOWN * ACROSS); }

// Where in C one of this subgroup's fragments starts.
uvec2 place_of(uvec2 corner, uint i, uint j) {
  return corner + (own_fragment() + uvec2(i, j)) * uvec2(FRAGMENT_M, FRAGMENT_N);
}

bool has_work(uvec2 corner) { return all(lessThan(place_of(corner, 0, 0), uvec2(m, n))); }

// Stores a fragment in `spilled`, row by row, and returns where it starts.
// The whole workgroup must call it: lavapipe takes a subgroup's barrier for the workgroup's.
uint spill(FragmentC sum) {
  uint first = gl_SubgroupID * C_FRAGMENT;
  subgroupBarrier();
  coopMatStore(sum, spilled, first, FRAGMENT_N, ROW_MAJOR);
  subgroupBarrier();
  return first;
}

void store_tile(uvec2 corner) {
  if (N_ALIGNED && corner.x + ROWS <= m && corner.y + COLUMNS <= n) {
    UNROLL(i, DOWN) UNROLL(j, ACROSS) {
      uvec2 at = place_of(corner, i, j);
      coopMatStore(sums[i * ACROSS + j], c, c_first + at.x * n + at.y, n, ROW_MAJOR);
    }
    return;
  }
  UNROLL(i, DOWN) UNROLL(j, ACROSS) {
    uvec2 at = place_of(corner, i, j);
    uint first = spill(sums[i * ACROSS + j]);
    UNROLL(pass, C_FRAGMENT / LANES) {
      uint element = pass * LANES + gl_SubgroupInvocationID;
      store(at.x + element / FRAGMENT_N, at.y + element % FRAGMENT_N, spilled[first + element]);
    }
  }
}

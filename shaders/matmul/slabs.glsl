// Copies a slab of A and of B into shared memory, for a kernel that has set ROWS, COLUMNS, SLAB and THREADS.
shared Sum a_slab[ROWS][SLAB];
shared Sum b_slab[SLAB][COLUMNS];

void copy_slabs(uvec2 corner, uint start) {
  UNROLL(pass, ROWS * SLAB / THREADS) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    a_slab[i / SLAB][i % SLAB] = a(corner.x + i / SLAB, start + i % SLAB);
  }
  UNROLL(pass, SLAB * COLUMNS / THREADS) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    b_slab[i / COLUMNS][i % COLUMNS] = b(start + i / COLUMNS, corner.y + i % COLUMNS);
  }
}

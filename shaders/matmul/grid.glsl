// Workgroups are numbered through x and y, since one axis alone may end at 65,535. The last few may be spare.
#ifndef GPUC_GRID
#define GPUC_GRID

const uint GROUPS_IN_A_ROW = 32768;  // the same as in src/matmul/pass.cpp

#ifndef BAND
#define BAND 8
#endif

uint group_number() { return gl_WorkGroupID.y * GROUPS_IN_A_ROW + gl_WorkGroupID.x; }

// Which of `tiles` (down, across) this workgroup owns. Tiles run down a band of rows before moving across, so that
// those running at one time share their operands in the cache.
uvec2 own_tile(uvec2 tiles) {
  uint band = group_number() / (BAND * tiles.y), within = group_number() % (BAND * tiles.y);
  uint height = min(BAND, tiles.x - band * BAND);
  return uvec2(band * BAND + within % height, within / height);
}

#endif

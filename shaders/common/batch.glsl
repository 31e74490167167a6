// One dispatch for many items of different sizes. src/gpu/batch_table.hpp fills the table.
#ifndef GPUC_BATCH
#define GPUC_BATCH

layout(push_constant) uniform Launch {
  uint directory_at;  // Each item's first workgroup, and where its row starts.
  uint items;
  uint first_row;
} launch;

layout(binding = 0) readonly buffer Table { uint table[]; };

uint item_group;  // This workgroup's number among those of its item.

// Sets item_group, and gives where the item's row starts.
uint find_row() {
  uint group = gl_WorkGroupID.x, row = launch.first_row, first_group = 0;
  for (uint low = 0, count = launch.items; count > 1;) {
    uint middle = low + count / 2, at = launch.directory_at + 2 * middle;
    uvec2 entry = uvec2(table[at], table[at + 1]);
    if (entry.x <= group) {
      low = middle;
      first_group = entry.x;
      row = entry.y;
    }
    count -= count / 2;
  }
  item_group = group - first_group;
  return row;
}

uvec2 table_pair(uint at) { return uvec2(table[at], table[at + 1]); }

#endif

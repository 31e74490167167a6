// One dispatch for many items of different sizes, such as the pictures of a batch. Each item has a row of words in
// `table`, and a range of workgroups. src/gpu/batch_table.hpp fills the table.
//
// Here and in the includers, a variable whose name ends in _at is an offset into a buffer.
#ifndef GPUC_BATCH
#define GPUC_BATCH

layout(push_constant) uniform Launch {
  uint directory_at;  // Each item's first workgroup, and where its row starts.
  uint items;
  uint first_row;
} launch;

layout(binding = 0) readonly buffer Table { uint table[]; };

uint item_group;  // This workgroup's number among those of its item.

// Finds this workgroup's item by binary search. Sets item_group, and returns where the item's row starts.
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

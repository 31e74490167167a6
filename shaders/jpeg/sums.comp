// The second level of a prefix sum. A workgroup takes one picture, and replaces the totals of an earlier dispatch's
// workgroups with their exclusive scan. One more element, after them, gets the sum of all. The picture's row has where
// they start, and their count.
#version 460
#include "common/batch.glsl"
#include "common/prefix.glsl"

layout(binding = 1) buffer Totals { SUM totals[]; };

void main() {
  uint row = find_row(), start = table[row], count = table[row + 1], run = (count + GROUP_SIZE - 1) / GROUP_SIZE;
  uint first = gl_LocalInvocationIndex * run, end = min(first + run, count);
  SUM sum = SUM(0), total;
  for (uint i = first; i < end; i++) sum += totals[start + i];
  sum = sum_before(sum, total);
  for (uint i = first; i < end; i++) {
    SUM own = totals[start + i];
    totals[start + i] = sum;
    sum += own;
  }
  if (first == 0) totals[start + count] = total;
}

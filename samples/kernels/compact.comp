#!/usr/bin/env -S gpuc run --entry count --temp starts --then compact.comp --entry scan --grid 128 --then compact.comp --entry scatter --then compact.comp --entry finish --grid-from groups
// 13. Stream compaction, in four passes from one file. It moves the positive values to the front, in their order, and
// then takes their logarithms. Only the device knows how many there are, so it sizes that last pass itself.
//
//   ./compact.comp --in x=x.npy --out y=logarithms.npy --out kept=-
#version 460

layout(local_size_x = 128) in;
#include "common/reduce.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(binding = 2) buffer Starts { uint starts[]; };  // One is used for each workgroup.
layout(binding = 3) buffer Sizes {
  uvec3 groups;
  uint kept;
};

uint groups_for(uint count) { return (count + gl_WorkGroupSize.x - 1) / gl_WorkGroupSize.x; }
bool is_kept(uint i) { return i < x.length() && x[i] > 0; }

// How many each workgroup keeps.
void count() {
  float total = workgroup_sum(float(is_kept(gl_GlobalInvocationID.x)));
  if (gl_LocalInvocationID.x == 0) starts[gl_WorkGroupID.x] = uint(total);
}

// One workgroup turns those counts into the places where each workgroup's values start.
void scan() {
  uint counts = groups_for(x.length()), before = 0;
  for (uint first = 0; first < counts; first += gl_WorkGroupSize.x) {
    uint i = first + gl_LocalInvocationID.x;
    float own = i < counts ? starts[i] : 0, total;
    float earlier = workgroup_running_sum(own, total) - own;
    if (i < counts) starts[i] = before + uint(earlier);
    before += uint(total);
  }
  if (gl_LocalInvocationID.x != 0) return;
  kept = before;
  groups = uvec3(groups_for(before), 1, 1);
}

void scatter() {
  uint i = gl_GlobalInvocationID.x;
  float total, rank = workgroup_running_sum(float(is_kept(i)), total);
  if (is_kept(i)) y[starts[gl_WorkGroupID.x] + uint(rank) - 1] = x[i];
}

void finish() {
  uint i = gl_GlobalInvocationID.x;
  if (i < kept) y[i] = log(y[i]);
}

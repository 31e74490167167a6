#!/usr/bin/env -S gpuc run --temp b --swap a,b --until done
// 12. A solver that runs until it converges: Jacobi's method for Laplace's equation, as for heat in a plate whose edges
// are held at their temperatures. The device itself ends the repeats, after a step that moves no cell by more than the
// tolerance.
//
//   ./jacobi.comp --inout a=plate.npy,steady.npy --set width=512 --set tolerance=1e-6
#version 460

#ifndef ROWS
#define ROWS 8
#endif
layout(local_size_x = 32, local_size_y = ROWS) in;

layout(constant_id = 0) const float tolerance = 1e-5;
layout(push_constant) uniform Size { uint width; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) writeonly buffer B { float b[]; };
layout(binding = 2) coherent buffer Progress {
  uint groups_ended;
  uint any_moved;
  uint done;
};

shared bool group_moved;

// Workgroups cannot wait for each other, but the last one to end can learn that it is the last.
void end_group() {
  if (group_moved) atomicOr(any_moved, 1);
  memoryBarrierBuffer();
  if (atomicAdd(groups_ended, 1) != gl_NumWorkGroups.x * gl_NumWorkGroups.y - 1) return;
  groups_ended = 0;
  done = uint(atomicExchange(any_moved, 0) == 0);
}

void main() {
  if (gl_LocalInvocationIndex == 0) group_moved = false;
  barrier();
  uvec2 size = uvec2(width, a.length() / width), at = gl_GlobalInvocationID.xy;
  if (all(lessThan(at, size))) {
    uint i = at.y * width + at.x;
    bool is_edge = any(equal(at, uvec2(0))) || any(equal(at, size - 1));
    precise float next = is_edge ? a[i] : (a[i - 1] + a[i + 1] + a[i - width] + a[i + width]) * 0.25;
    b[i] = next;
    if (abs(next - a[i]) > tolerance) group_moved = true;
  }
  barrier();
  if (gl_LocalInvocationIndex == 0) end_group();
}

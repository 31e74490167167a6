#!/usr/bin/env -S gpuc run
// 8. A simulation: Conway's game of life, on a board whose edges join. A step must not overwrite what its neighbours
// have yet to read, so there are two boards, which change places between repeats and never leave the device.
//
//   gpuc run life.comp --in board=start.csv --out next=end.csv --set width=64 --repeat 1000 --swap board,next
#version 460

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform Size { uint width; };
layout(binding = 0) readonly buffer Board { uint board[]; };
layout(binding = 1) writeonly buffer Next { uint next[]; };

void main() {
  uvec2 size = uvec2(width, board.length() / width), at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  uint living = 0;  // Of the nine around and including this cell.
  for (uint i = 0; i < 9; i++) {
    uvec2 other = (at + size + uvec2(i % 3, i / 3) - 1) % size;
    living += uint(board[other.y * width + other.x] != 0);
  }
  uint cell = at.y * width + at.x;
  next[cell] = uint(living == 3 || (living == 4 && board[cell] != 0));
}

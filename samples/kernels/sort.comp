#!/usr/bin/env -S gpuc run --counter step --until done
// 11. A bitonic sort, of any length. Each repeat is one step of the network: it compares pairs that lie a certain way
// apart. The kernel works out which from the repeat's number, and says when that was the last.
//
//   ./sort.comp --inout x=x.npy,sorted.npy
#version 460

layout(local_size_x = 128) in;

layout(push_constant) uniform Repeat { uint step; };
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) writeonly buffer Progress { uint done; };

// NaN goes last.
bool comes_before(float a, float b) { return a < b || (isnan(b) && !isnan(a)); }

void main() {
  // Stage s merges sorted runs into runs of 2^s, and takes s steps.
  uint stage = 1, within = step;
  for (; within >= stage; stage++) within -= stage;
  uint run = 1u << stage, i = gl_GlobalInvocationID.x;
  if (i == 0 && run >= x.length() && within == stage - 1) done = 1;

  // A stage's first step mirrors each run, and the later ones halve the distance. The smaller value always goes to the
  // lower place, so places past the end need no values.
  uint other = i ^ (within == 0 ? run - 1 : run >> (within + 1));
  if (other < i || other >= x.length()) return;
  float low = x[i], high = x[other];
  if (comes_before(high, low)) {
    x[i] = high;
    x[other] = low;
  }
}

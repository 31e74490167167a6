// The buffer through which the device controls a chain. See src/run/control.hpp.

layout(local_size_x = 1) in;

const uint RUNNING = 0, FINISHED = 1, GRID_TOO_LARGE = 2;

layout(binding = 0) buffer Control {
  uint state;
  uint repeats;        // That have run to their end.
  uint refused_pass;   // With GRID_TOO_LARGE, the pass and what was asked of it.
  uvec4 refused_grid;
  uvec4 grids[];       // The workgroup counts of each pass's next dispatch.
};

// The user's buffer that holds the member which --until or --grid-from names.
layout(binding = 1) readonly buffer Block { uint words[]; };

// Zeroes every grid, so that the indirect dispatches that are already queued do nothing.
void stop(uint reason) {
  state = reason;
  for (uint i = 0; i < grids.length(); i++) grids[i] = uvec4(0);
}

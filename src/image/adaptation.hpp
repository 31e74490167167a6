#pragma once

#include "image/program.hpp"

// Completes a program whose steps depend on the picture's statistics. Those come from a sample of the source's own
// pixels, and are worked out on the host, so they are the same for any device and any tiling.

namespace gpuc::image {

/// A program that gives the sample, as a small picture with the source's channels and depth.
Program sampling_program(const Program& program);

/// The same pixels, from a source in any place. It is slow for one that is on a device.
Array take_sample(const Program& program, const Array& source);

/// What a frame of a stream leaves for the next.
struct FrameHistory {
  std::vector<float> histogram;              ///< To tell when the scene changes.
  std::vector<std::vector<float>> measures;  ///< For each adaptive step.
};

/// Gives each adaptive step its parameters. `earlier` is what the frame before gave, and empty for a first frame.
FrameHistory adapt(Program& program, const Array& sample, const FrameHistory& earlier = {});

}  // namespace gpuc::image

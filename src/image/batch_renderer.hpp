#pragma once

#include "gpu/context.hpp"
#include "image/program.hpp"

namespace gpuc::image {

/// A part of one program's result. It is all of that, unless the picture is too large for the device.
struct Tile {
  const Program* program;
  Rect rect;
  Tensor source;     ///< Dense pixels, at an offset that can be bound.
  Rect source_rect;  ///< The part of the source that those are.

  static Tile whole(const Program& program, Tensor source) {
    return {&program,
            {{}, {program.output.width, program.output.height}},
            std::move(source),
            {{}, {program.input.width, program.input.height}}};
  }
};

/// Adds every pass over the tiles to the batch, and gives the bytes that will hold each tile's pixels, in one
/// allocation. Passes that differ only in sizes and parameters share a dispatch. Neighbouring tiles of one source share
/// the passes that they have in common. A tile's pixels do not depend on the others.
std::vector<Tensor> add_tiles(const Context& gpu, Batch& batch, std::span<const Tile> tiles);

/// The device memory that a program takes beside its pixels, for its parameters.
std::size_t table_bytes(const Program& program);

}  // namespace gpuc::image

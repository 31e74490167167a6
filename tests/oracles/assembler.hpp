#pragma once

#include <string>

// SPIR-V assembled from text, for the tests and the fuzz targets.

namespace gpuc::test {

/// The bytes of a SPIR-V 1.0 module, from SPIRV-Tools' assembler. It does not validate them.
std::string assemble_spirv(const std::string& assembly);

/// A module in the manner of WGSL's compilers, with two entry points:
///
///     @group(3) @binding(0) var<uniform> settings: struct { gain: f32 };
///     @group(0) @binding(1) var<storage, read_write> data: array<f32>;
///     @group(0) @binding(2) var<storage, read_write> _: array<f32>;  // Its name is left out.
///     fn scale() { data[id.x] *= settings.gain; }
///     fn stray() { var pair = array(5.0, 7.0); _[id.x] = pair[1000000]; }
extern const std::string_view two_entry_points;

}  // namespace gpuc::test

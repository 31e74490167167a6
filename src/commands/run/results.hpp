#pragma once

#include "commands/json.hpp"
#include "commands/run/bindings.hpp"

namespace gpuc::kernel {

/// Throws, giving the first and the count of the differences, unless the values are what `expected` holds. Gives the
/// largest error, relative to the larger of 1 and the expected value.
double compare(const KernelFile& file, const Raster& values, const Raster& expected, std::optional<double> tolerance);

/// Writes them in the type that was asked for.
void write_result(const KernelFile& file, const Raster& values, ArrayOutput& output, const RasterInfo& first_input);

}  // namespace gpuc::kernel

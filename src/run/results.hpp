#pragma once

#include "run/bindings.hpp"
#include "runtime/json.hpp"

namespace gpuc::kernel {

/// Throws, giving the first and the count of the differences, unless the values are what `expected` holds. Gives the
/// largest error, relative to the larger of 1 and the expected value.
double compare(const KernelFile& file, const AnnotatedArray& values, const AnnotatedArray& expected,
               std::optional<double> tolerance);

/// Before the kernel runs: sees that an output which replaces an input loses nothing of it. Gives the type to write.
DType prepare_output(const Bindings::Bound& bound, ArrayOutput& output, const OpenArrays& arrays,
                     const RunOptions& options);

/// The values get the georeferencing and the gaps of the inputs that have their height and width.
void write_result(const AnnotatedArray& values, DType dtype, ArrayOutput& output, const OpenArrays& arrays,
                  const RunOptions& options);

}  // namespace gpuc::kernel

#pragma once

#include <list>

#include "run/chain.hpp"

namespace gpuc::kernel {

/// Throws, giving the first and the count of the differences, unless `values` are what `expected` holds. Gives the
/// largest error, relative to the larger of 1 and the expected value.
double compare(const std::string& name, const AnnotatedArray& values, const AnnotatedArray& expected,
               std::optional<double> tolerance);

/// Compares each result with its --expect, and gives the errors by name.
Json check_expected(const Chain& chain, const RunOptions& options, const OpenArrays& arrays);

/// The files that a run writes. None takes its name before commit(). What it was made from must outlive it.
class Outputs {
 public:
  Outputs(const RunOptions& options, const OpenArrays& arrays, Job& job);

  /// Before the kernels run: chooses each one's type, and sees that one which replaces an input loses nothing of it.
  void prepare(const Bindings& bindings);

  /// The values get the georeferencing and the gaps of the inputs that have their height and width.
  void write(const Chain& chain);

  void commit();

 private:
  struct Target {
    Target(const KernelFile& source, std::optional<DataFormat> format, Job& job)
        : file(source), output(*source.output, format, job) {}

    const KernelFile& file;
    ArrayOutput output;
    DType dtype = DType::F32;
  };

  DType prepare_buffer(Target& target, DType declared) const;
  DType prepare_image(Target& target, const TexelFormat& format) const;
  void write(Target& target, const AnnotatedArray& values) const;

  const RunOptions& options_;
  const OpenArrays& arrays_;
  std::list<Target> targets_;
};

}  // namespace gpuc::kernel

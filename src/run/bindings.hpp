#pragma once

#include "run/interface.hpp"
#include "run/options.hpp"

namespace gpuc::kernel {

/// The arrays that were named.
struct OpenArrays {
  std::vector<ArrayInput> inputs;  ///< In the order of the command line.
  std::vector<ArrayInput> expected;

  const AnnotatedArray& at(const std::string& path) const;
};

/// The specialisation constants among the settings.
std::vector<Constant> constants_of(const RunOptions& options, const Reflection& reflection);

/// The command line matched with what a kernel declares. Making one throws if they do not match, and touches no device.
class Bindings {
 public:
  struct Bound {
    KernelFile file;
    Slot slot;
    std::optional<AnnotatedArray> values;  ///< Nothing if it starts as zeros.
    Shape shape;
  };

  Bindings(const RunOptions& options, const Reflection& reflection, const OpenArrays& arrays,
           const DeviceLimits& limits);

  const std::vector<Bound>& all() const { return bound_; }

  /// That of the first output: as many invocations as it has elements, in its rows and columns if the workgroup is
  /// high. Throws a usage error if that would leave part of an input out.
  Extent default_grid(const std::array<std::uint32_t, 3>& workgroup) const;

  PushConstants push_constants() const;

  /// A tensor for each of the kernel's buffers.
  std::vector<Tensor> upload(const Context& gpu) const;

  /// The values of one of all(), from those tensors.
  AnnotatedArray fetch(const Bound& bound, const std::vector<Tensor>& tensors) const;

  /// Which of those tensors holds the member of this name.
  std::size_t index_of(const std::string& name) const;

 private:
  Slot slot_named(const std::string& name) const;
  void bind_file(const KernelFile& file, const OpenArrays& arrays, const std::optional<Shape>& first_shape);
  void add(Bound bound);
  void require_all_bound(const DeviceLimits& limits) const;
  std::vector<const Bound*> within(const BufferBinding* buffer) const;
  std::size_t size_of_block(const BufferBinding* buffer) const;
  Bytes assemble(const BufferBinding* buffer) const;

  const Reflection& reflection_;
  std::vector<Bound> bound_;
};

}  // namespace gpuc::kernel

#pragma once

#include "run/buffer_bindings.hpp"
#include "run/image_bindings.hpp"

namespace gpuc::kernel {

/// A chain's buffers and images on the device.
struct DeviceData {
  std::map<std::size_t, Tensor> blocks;
  std::vector<Texture> textures;
};

/// All that the command line binds, and what follows from it: the swaps and the default grids. Making one throws if it
/// does not match what the kernels declare. What it was made from must outlive it.
class Bindings {
 public:
  Bindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays,
           const DeviceLimits& limits);

  /// As many invocations as the pass's first output has elements, in its rows and columns if it is an image or the
  /// workgroup is high. Throws a usage error if that would leave part of an input out.
  Extent default_grid(std::size_t pass, const std::array<std::uint32_t, 3>& workgroup) const;

  DeviceData upload(const Context& gpu) const { return {buffers.upload(gpu), images.upload(gpu)}; }

  /// What happens between two repeats, and the reverse.
  void swap(DeviceData& data) const;
  void undo_swap(DeviceData& data) const;
  /// After the last repeat: gives the newest values to each output that holds the state from which a repeat starts.
  void swap_states(DeviceData& data) const;

  /// The type in which the device holds a name's values.
  DType stored_type(const std::string& name) const;
  /// Null unless it is an image.
  const TexelFormat* format_of(const std::string& name) const;
  /// A result. An image's comes in `image_type`, and a buffer's as it is stored.
  AnnotatedArray fetch(const std::string& name, const DeviceData& data, DType image_type) const;

  /// If each input is read once and each result is written once.
  std::size_t bytes_moved() const;

  const BufferBindings buffers;
  const ImageBindings images;

 private:
  /// Two blocks, or two images.
  struct Swap {
    bool is_of_images;
    std::array<std::size_t, 2> indices;
    bool follows_last_repeat = false;

    void apply(DeviceData& data) const;
  };

  Swap plan_swap(const std::array<std::string, 2>& names) const;

  const RunOptions& options_;
  std::span<const Pass> passes_;
  std::vector<Swap> swaps_;
};

}  // namespace gpuc::kernel

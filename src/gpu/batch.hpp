#pragma once

#include <memory>
#include <vector>

#include "gpu/event.hpp"
#include "gpu/kernel.hpp"
#include "gpu/launch.hpp"
#include "gpu/tensor.hpp"
#include "gpu/texture.hpp"
#include "gpu/window.hpp"

namespace gpuc {
namespace vk {
struct Command;
struct ImageUse;
struct Range;
}  // namespace vk

/// Steps that go to the device together. They behave as if run in order, within a batch and from one batch to the next:
/// barriers follow from what each step reads and writes. Desktop drivers reset a GPU that spends about two seconds on
/// one batch, so cut long work into several.
///
/// A batch keeps alive all that its steps use. One thread at a time may add steps to it.
class Batch {
 public:
  Batch(Batch&&) noexcept;
  Batch& operator=(Batch&&) noexcept;
  ~Batch();

  /// `tensors` go to the kernel's buffers in order of their sets and binding numbers, and `images` likewise.
  Batch& dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const Launch& launch);
  Batch& dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const std::vector<ImageArgument>& images,
                  const Launch& launch);

  /// Source and target must be of one size in bytes.
  Batch& copy(const Tensor& from, const Tensor& to);
  Batch& upload(const Staging& from, const Tensor& to);
  Batch& upload(const Staging& from, const Window& window, const Tensor& to);
  Batch& download(const Tensor& from, const Staging& to);
  Batch& upload(const Staging& from, const Texture& to);
  Batch& download(const Texture& from, const Staging& to);

  /// Fills each of its further mip levels from the one before.
  Batch& make_mipmaps(const Texture& texture);

  /// Sets every 32-bit word.
  Batch& fill(const Tensor& tensor, std::uint32_t word);

  /// Has the Event report each step's device time. The steps then never overlap.
  Batch& timed();
  /// Has it report one time, from the first step's start to the last one's end. Steps overlap as they usually do.
  Batch& timed_as_whole();

  /// Starts the work without waiting for it. A batch may be submitted again.
  Event submit() const;

 private:
  friend class Context;
  friend class Tensor;
  friend class Texture;

  explicit Batch(std::shared_ptr<vk::Engine> engine, QueueKind queue = QueueKind::Compute);
  vk::Range range_of(const Tensor& tensor) const;
  vk::ImageUse use_of(const Texture& texture, bool written) const;
  vk::ImageUse bind_image(const ImageArgument& argument, const ImageBinding& binding) const;
  Batch& add_image_copy(const Staging& staging, const Texture& texture, bool is_upload);
  Batch& add_copy(std::string name, vk::Range from, vk::Range to);

  std::shared_ptr<vk::Engine> engine_;
  QueueKind queue_;
  std::vector<vk::Command> commands_;
  Timed timed_ = Timed::No;
};

}  // namespace gpuc

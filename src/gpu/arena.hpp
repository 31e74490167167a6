#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "gpu/context.hpp"

// Many small buffers in a few allocations, and many small transfers as a few copies. Each allocation costs the driver
// time, and each command costs the device time.

namespace gpuc {

/// Where each part of a shared allocation starts. It suits every device's offset_alignment.
constexpr std::size_t arena_alignment = 256;

/// Tensors of so many bytes each, in order, in one allocation.
std::vector<Tensor> suballocate(const Context& gpu, std::span<const std::size_t> sizes);

/// The bytes from the first of the parts to the end of the last. They must be aligned parts of one allocation.
Tensor spanning(std::span<const Tensor> parts);

/// Staging memory of few different sizes, so that the pool can reuse it.
Staging reusable_staging(const Context& gpu, std::size_t bytes);

/// Hands out neighbouring slices of staging memory, which upload_all() can copy together. A chunk goes back to the pool
/// with the last of its slices. Thread-safe.
class StagingArena {
 public:
  explicit StagingArena(Context gpu) : gpu_(std::move(gpu)) {}

  Staging allocate(std::size_t bytes);

 private:
  Context gpu_;
  std::mutex mutex_;
  std::optional<Staging> free_;  ///< The rest of the newest chunk.
};

/// Adds copies of the sources to the batch, and gives a tensor of bytes for each, in one allocation.
std::vector<Tensor> upload_all(const Context& gpu, Batch& batch, std::span<const Staging> sources);

/// Adds one copy of parts of one allocation to the batch, and gives the staging memory that will hold each.
std::vector<Staging> download_all(const Context& gpu, Batch& batch, std::span<const Tensor> parts);

}  // namespace gpuc

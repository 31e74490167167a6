#pragma once

#include "gpu/vk/device.hpp"
#include "shader/disk_cache.hpp"

namespace gpuc::vk {

/// The driver's compiled form of one pipeline, kept on disk. With a file for each pipeline, a process reads only what
/// it runs, and processes never have to merge.
class PipelineCache {
 public:
  PipelineCache(const Device& device, const DiskCache& disk, Digest pipeline_key);

  VkPipelineCache handle() const { return cache_.get(); }

  /// Call once the pipeline exists. Does nothing if it came from disk.
  void save() const;

 private:
  const Device& device_;
  const DiskCache& disk_;
  Digest key_;
  bool loaded_ = false;
  Handle<VkPipelineCache, vkDestroyPipelineCache> cache_;
};

}  // namespace gpuc::vk

#include "gpu/vk/pipeline_cache.hpp"

#include <algorithm>

namespace gpuc::vk {
namespace {

// Drivers have crashed on foreign or damaged data. DiskCache has checked the length and checksum; this checks the
// owner.
bool made_by(const VkPhysicalDeviceProperties& device, ByteView data) {
  VkPipelineCacheHeaderVersionOne header;
  if (data.size() < sizeof header) return false;
  std::memcpy(&header, data.data(), sizeof header);
  return header.headerSize >= sizeof header && header.headerSize <= data.size() &&
         header.headerVersion == VK_PIPELINE_CACHE_HEADER_VERSION_ONE && header.vendorID == device.vendorID &&
         header.deviceID == device.deviceID && std::ranges::equal(header.pipelineCacheUUID, device.pipelineCacheUUID);
}

}  // namespace

PipelineCache::PipelineCache(const Device& device, const DiskCache& disk, Digest pipeline_key)
    : device_(device), disk_(disk) {
  const VkPhysicalDeviceProperties& properties = device.physical().properties;
  key_ = pipeline_key.add(properties.vendorID).add(properties.deviceID).add(properties.driverVersion);
  key_.add(device.info().driver).add(ByteView(properties.pipelineCacheUUID));

  const Bytes stored = disk.load(key_).value_or(Bytes());
  loaded_ = made_by(properties, stored);
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = loaded_ ? stored.size() : 0,
                                       .pInitialData = stored.data()};
  cache_ = {device.handle(), vkCreatePipelineCache, info, "create a pipeline cache"};
}

void PipelineCache::save() const {
  std::size_t size = 0;
  if (loaded_ || vkGetPipelineCacheData(device_.handle(), handle(), &size, nullptr) != VK_SUCCESS) return;
  Bytes data(size);
  if (vkGetPipelineCacheData(device_.handle(), handle(), &size, data.data()) != VK_SUCCESS) return;
  disk_.store(key_, ByteView(data).first(size));
}

}  // namespace gpuc::vk

#include "gpu/vk/descriptors.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace gpuc::vk {
namespace {

constexpr std::string_view binding_action = "bind buffers";

// Null unless it is a dispatch that binds something.
const Pipeline* binding_pipeline(const Command& command) {
  const auto* dispatch = std::get_if<Dispatch>(&command.action);
  if (!dispatch) return nullptr;
  const Reflection& reflection = dispatch->pipeline->shader->reflection;
  return reflection.buffers.empty() && reflection.images.empty() ? nullptr : dispatch->pipeline.get();
}

}  // namespace

std::vector<VkDescriptorSet> Descriptors::sets_for(std::span<const Command> commands) {
  constexpr std::size_t most_compared = 32;
  std::vector<const Command*> distinct;
  std::vector<std::optional<std::size_t>> places(commands.size());
  std::size_t descriptors = 0;
  bool has_images = false;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const Command& command = commands[i];
    const Pipeline* pipeline = binding_pipeline(command);
    if (!pipeline) continue;
    const auto recent = distinct.end() - narrow<std::ptrdiff_t>(std::min(distinct.size(), most_compared));
    const auto same = std::find_if(recent, distinct.end(), [&](const Command* other) {
      return binding_pipeline(*other) == pipeline && other->ranges == command.ranges && other->images == command.images;
    });
    places[i] = narrow<std::size_t>(same - distinct.begin());
    if (same != distinct.end()) continue;
    distinct.push_back(&command);
    descriptors += command.ranges.size() + command.images.size();
    has_images |= !command.images.empty();
  }

  if (descriptors > 0) reset_pool(descriptors, has_images);
  std::vector<VkDescriptorSet> written(distinct.size());
  std::ranges::transform(distinct, written.begin(), [&](const Command* command) { return write_set(*command); });
  std::vector<VkDescriptorSet> sets(commands.size());
  for (std::size_t i = 0; i < sets.size(); ++i) sets[i] = places[i] ? written[*places[i]] : VK_NULL_HANDLE;
  return sets;
}

void Descriptors::reset_pool(std::size_t descriptors, bool has_images) {
  if (descriptors <= capacity_ && (holds_images_ || !has_images)) {
    check(vkResetDescriptorPool(device_.handle(), pool_.get(), 0), binding_action);
    return;
  }
  const auto capacity = narrow<std::uint32_t>(std::bit_ceil(std::max<std::size_t>(descriptors, 32)));
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, capacity},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, capacity}};
  if (has_images) {
    for (const VkDescriptorType type : image_descriptor_types) sizes.push_back({type, capacity});
  }
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = capacity,
                                        .poolSizeCount = narrow<std::uint32_t>(sizes.size()),
                                        .pPoolSizes = sizes.data()};
  pool_ = {device_.handle(), vkCreateDescriptorPool, info, binding_action};
  capacity_ = capacity;
  holds_images_ = has_images;
}

VkDescriptorSet Descriptors::write_set(const Command& command) const {
  const Pipeline& pipeline = *binding_pipeline(command);
  const Reflection& reflection = pipeline.shader->reflection;
  const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), 1,
                                            pipeline.set_layout.address()};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device_.handle(), &request, &set), binding_action);

  std::uint32_t binding = 0;
  const auto write = [&](VkDescriptorType type, const VkDescriptorBufferInfo* buffer,
                         const VkDescriptorImageInfo* image) {
    const VkWriteDescriptorSet change{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = binding++,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pImageInfo = image,
                                      .pBufferInfo = buffer};
    vkUpdateDescriptorSets(device_.handle(), 1, &change, 0, nullptr);
  };
  for (std::size_t i = 0; i < reflection.buffers.size(); ++i) {
    const Range& range = command.ranges[i];
    const VkDescriptorBufferInfo bound{range.buffer->handle.get(), range.offset, range.size};
    write(descriptor_type(reflection.buffers[i]), &bound, nullptr);
  }
  for (std::size_t i = 0; i < reflection.images.size(); ++i) {
    const ImageUse& use = command.images[i];
    const VkDescriptorImageInfo bound{use.sampler, use.image ? use.image->view.get() : VK_NULL_HANDLE,
                                      VK_IMAGE_LAYOUT_GENERAL};
    write(descriptor_type(reflection.images[i]), nullptr, &bound);
  }
  return set;
}

}  // namespace gpuc::vk

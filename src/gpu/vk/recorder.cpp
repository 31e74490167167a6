#include "gpu/vk/recorder.hpp"

#include <bit>

#include "base/checked.hpp"

namespace gpuc::vk {
namespace {

constexpr std::string_view action = "record commands";

bool writes_host_memory(const Command& command) {
  return std::ranges::any_of(command.ranges,
                             [](const Range& r) { return r.written && r.buffer->memory == Memory::Host; });
}

}  // namespace

Recorder::Recorder(const Device& device, QueueKind kind) : device_(device), kind_(kind), descriptors_(device) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, device.queue_family(kind)};
  command_pool_ = {device.handle(), vkCreateCommandPool, pool, action};
  const VkCommandBufferAllocateInfo request{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            command_pool_.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device.handle(), &request, &buffer_), action);
}

VkCommandBuffer Recorder::record(std::span<const Command> commands, Hazards& hazards, Timed timestamps) {
  check(vkResetCommandPool(device_.handle(), command_pool_.get(), 0), action);
  const std::vector<VkDescriptorSet> sets = descriptors_.sets_for(commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(buffer_, &begin), action);

  std::uint32_t query = 0;
  const auto stamp = [&] {
    vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query_pool_.get(), query++);
  };
  const auto wait_for_earlier = [&](Consumer consumer) {
    barrier(consumer);
    hazards.note_barrier();
  };
  if (timestamps != Timed::No) {
    reset_queries(narrow<std::uint32_t>(commands.size() + 2));
    if (timestamps == Timed::AsWhole) wait_for_earlier(Consumer::Device);
    stamp();
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const Command& command = commands[i];
    const auto* dispatch = std::get_if<Dispatch>(&command.action);
    const bool must_wait = hazards.take_forced_barrier() || timestamps == Timed::ByStep || hazards.conflicts(command);
    // The usual barrier does not cover the reading of counts, which would make it slower.
    if (dispatch && dispatch->is_indirect()) {
      wait_for_earlier(Consumer::IndirectDispatch);
    } else if (must_wait) {
      wait_for_earlier(Consumer::Device);
    }
    hazards.note(command);
    if (sets[i] != VK_NULL_HANDLE) {
      vkCmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline->layout.get(), 0, 1, &sets[i],
                              0, nullptr);
    }
    std::visit([&](const auto& step) { encode(command, step); }, command.action);
    if (timestamps == Timed::ByStep) stamp();
  }
  if (timestamps == Timed::AsWhole) stamp();
  if (std::ranges::any_of(commands, writes_host_memory)) barrier(Consumer::Host);
  check(vkEndCommandBuffer(buffer_), action);
  return buffer_;
}

std::vector<double> Recorder::durations(std::size_t count) const {
  std::vector<std::uint64_t> ticks(count + 1);
  check(vkGetQueryPoolResults(device_.handle(), query_pool_.get(), 0, narrow<std::uint32_t>(ticks.size()),
                              std::span(ticks).size_bytes(), ticks.data(), sizeof ticks[0],
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
  const PhysicalDevice& physical = device_.physical();
  const std::uint64_t valid = ~std::uint64_t{0} >> (64 - physical.timestamp_bits);
  const double ms_per_tick = static_cast<double>(physical.properties.limits.timestampPeriod) / 1e6;
  std::vector<double> result(count);
  for (std::size_t i = 0; i < count; ++i)
    result[i] = static_cast<double>((ticks[i + 1] - ticks[i]) & valid) * ms_per_tick;
  return result;
}

void Recorder::barrier(Consumer consumer) {
  VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT;
  VkAccessFlags writes = VK_ACCESS_TRANSFER_WRITE_BIT;
  VkAccessFlags reads = VK_ACCESS_TRANSFER_READ_BIT;
  if (kind_ == QueueKind::Compute) {
    stages |= VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    writes |= VK_ACCESS_SHADER_WRITE_BIT;
    reads |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT;
  }
  VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, reads | writes};
  VkPipelineStageFlags consumer_stages = stages;
  if (consumer == Consumer::IndirectDispatch) {
    consumer_stages |= VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
    memory.dstAccessMask |= VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
  } else if (consumer == Consumer::Host) {
    consumer_stages = VK_PIPELINE_STAGE_HOST_BIT;
    memory.dstAccessMask = VK_ACCESS_HOST_READ_BIT;
  }
  vkCmdPipelineBarrier(buffer_, stages, consumer_stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Recorder::reset_queries(std::uint32_t count) {
  if (count > query_capacity_) {
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                     std::bit_ceil(std::max(count, 16U))};
    query_pool_ = {device_.handle(), vkCreateQueryPool, info, action};
    query_capacity_ = info.queryCount;
  }
  vkCmdResetQueryPool(buffer_, query_pool_.get(), 0, count);
}

void Recorder::encode(const Command& command, const Dispatch& dispatch) {
  const Pipeline& pipeline = *dispatch.pipeline;
  vkCmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
  if (const ByteView push = dispatch.push.bytes(); !push.empty()) {
    vkCmdPushConstants(buffer_, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       narrow<std::uint32_t>(push.size()), push.data());
  }
  if (dispatch.is_indirect())
    vkCmdDispatchIndirect(buffer_, command.ranges.back().buffer->handle.get(), command.ranges.back().offset);
  for (const auto& [base_z, count] : dispatch.parts) {
    if (base_z == 0) {
      vkCmdDispatch(buffer_, count[0], count[1], count[2]);
      continue;
    }
    // The parts are independent, but the validation layer cannot know that.
    barrier(Consumer::Device);
    vkCmdDispatchBase(buffer_, 0, 0, base_z, count[0], count[1], count[2]);
  }
}

void Recorder::encode(const Command& command, const Copy& copy) {
  const Range& from = command.ranges[0];
  const Range& to = command.ranges[1];
  from.buffer->flush();
  to.buffer->flush();  // Or the host's stale writes could land on top of the copy.
  const std::size_t width = from.size / copy.rows;
  std::vector<VkBufferCopy> rows(copy.rows);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {from.offset + i * copy.stride, to.offset + i * width, width};
  vkCmdCopyBuffer(buffer_, from.buffer->handle.get(), to.buffer->handle.get(), narrow<std::uint32_t>(rows.size()),
                  rows.data());
}

void Recorder::encode(const Command& command, const Fill& fill) {
  const Range& range = command.ranges[0];
  vkCmdFillBuffer(buffer_, range.buffer->handle.get(), range.offset, range.size, fill.word);
}

void Recorder::encode(const Command& command, InitialiseImage /*step*/) {
  const ImageMemory& image = *command.images[0].image;
  const VkImageMemoryBarrier transition{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = image.handle.get(),
                                        .subresourceRange = image.whole()};
  vkCmdPipelineBarrier(buffer_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                       nullptr, 1, &transition);
  const VkClearColorValue zeros{};
  vkCmdClearColorImage(buffer_, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, &zeros, 1, &transition.subresourceRange);
}

void Recorder::encode(const Command& command, CopyImage /*step*/) {
  const Range& range = command.ranges[0];
  const ImageMemory& image = *command.images[0].image;
  range.buffer->flush();
  const VkBufferImageCopy region{
      .bufferOffset = range.offset, .imageSubresource = image.layers_of(0), .imageExtent = image.extent(0)};
  VkBuffer texels = range.buffer->handle.get();
  if (range.written) {
    vkCmdCopyImageToBuffer(buffer_, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, texels, 1, &region);
  } else {
    vkCmdCopyBufferToImage(buffer_, texels, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  }
}

void Recorder::encode(const Command& command, MakeMipmaps /*step*/) {
  const ImageMemory& image = *command.images[0].image;
  const auto far_corner = [&](std::uint32_t level) {
    const auto [width, height, depth] = image.extent(level);
    return VkOffset3D{narrow<std::int32_t>(width), narrow<std::int32_t>(height), narrow<std::int32_t>(depth)};
  };
  for (std::uint32_t level = 1; level < image.levels; ++level) {
    if (level > 1) barrier(Consumer::Device);
    const VkImageBlit blit{
        image.layers_of(level - 1), {{}, far_corner(level - 1)}, image.layers_of(level), {{}, far_corner(level)}};
    vkCmdBlitImage(buffer_, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, 1,
                   &blit, VK_FILTER_LINEAR);
  }
}

}  // namespace gpuc::vk

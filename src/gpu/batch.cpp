#include "gpu/batch.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "gpu/vk/engine.hpp"
#include "gpu/vk/grid.hpp"

namespace gpuc {
namespace {

constexpr std::size_t word_size = 4;

void require_binding_count(const Reflection& reflection, std::size_t given) {
  if (given == reflection.buffers.size()) return;
  std::vector<std::string> names;
  names.reserve(reflection.buffers.size());
  for (const BufferBinding& buffer : reflection.buffers) names.push_back(buffer.name);
  fail("takes {} buffers ({}), but got {}", names.size(), join(names, ", "), given);
}

// Shaders reach memory in words, so a binding covers the word that its last byte is in. Allocations allow for that.
vk::Range bind(vk::Range range, const BufferBinding& binding, const DeviceLimits& limits) {
  const std::size_t most = binding.kind == BufferBinding::Kind::Uniform ? limits.uniform_range : limits.buffer_range;
  if (range.size > most) {
    fail("buffer '{}' is {}, but this device binds at most {}; dispatch it in slices", binding.name,
         format_size(range.size), format_size(most));
  }
  if (range.offset % limits.offset_alignment != 0) {
    fail("buffer '{}' is a slice from byte {}, not a multiple of {}", binding.name, range.offset,
         limits.offset_alignment);
  }
  if (range.size < binding.fixed_size) {
    fail("buffer '{}' needs {} bytes, but got {}", binding.name, binding.fixed_size, range.size);
  }
  range.size = std::max(word_size, round_up(range.size, word_size));
  range.written = binding.written;
  return range;
}

Extent workgroups_of(const Launch& launch, const std::array<std::uint32_t, 3>& workgroup_size) {
  if (launch.threads.has_value() == launch.groups.has_value()) fail("a launch needs either threads or groups");
  if (launch.groups) return *launch.groups;
  const auto& [x, y, z] = launch.threads->axes;
  return {ceil_div(x, workgroup_size[0]), ceil_div(y, workgroup_size[1]), ceil_div(z, workgroup_size[2])};
}

}  // namespace

Batch::Batch(std::shared_ptr<vk::Engine> engine, QueueKind queue) : engine_(std::move(engine)), queue_(queue) {}
Batch::Batch(Batch&&) noexcept = default;
Batch& Batch::operator=(Batch&&) noexcept = default;
Batch::~Batch() = default;

Batch& Batch::dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const Launch& launch) {
  with_context(kernel.name(), [&] {
    const vk::Pipeline& pipeline = *kernel.pipeline_;
    const Reflection& reflection = kernel.reflection();
    const DeviceLimits& limits = engine_->info().limits;
    if (!engine_->owns(pipeline)) fail("the kernel belongs to another Context");
    require_binding_count(reflection, tensors.size());
    const std::size_t pushed = launch.push.bytes().size();
    if (pushed < reflection.push_size || (pushed > 0 && reflection.push_size == 0)) {
      fail("takes {} bytes of push constants, but got {}", reflection.push_size, pushed);
    }
    std::vector<vk::Range> ranges;
    ranges.reserve(tensors.size());
    for (std::size_t i = 0; i < tensors.size(); ++i)
      ranges.push_back(bind(range_of(tensors[i]), reflection.buffers[i], limits));

    vk::Grid grid = vk::plan_grid(workgroups_of(launch, pipeline.workgroup_size), pipeline, limits);
    if (grid.parts.empty()) return;
    vk::Dispatch dispatch{kernel.pipeline_, std::move(grid.parts), launch.push};
    if (!grid.defines.empty()) {
      KernelOptions options = pipeline.options;
      options.defines.insert(options.defines.end(), grid.defines.begin(), grid.defines.end());
      dispatch.pipeline = engine_->pipeline(pipeline.source, options);
    }
    commands_.push_back({kernel.name(), std::move(ranges), std::move(dispatch)});
  });
  return *this;
}

Batch& Batch::copy(const Tensor& from, const Tensor& to) { return add_copy("copy", range_of(from), range_of(to)); }

Batch& Batch::upload(const Staging& from, const Tensor& to) {
  return add_copy("upload", {from.buffer_, from.offset_, from.size_}, range_of(to));
}

Batch& Batch::upload(const Staging& from, const Window& window, const Tensor& to) {
  window.check(from.size_, to);
  add_copy("upload", {from.buffer_, from.offset_ + window.first, window.bytes()}, range_of(to));
  if (window.bytes() > 0 && !window.is_dense()) commands_.back().action = vk::Copy{window.rows, window.stride};
  return *this;
}

Batch& Batch::download(const Tensor& from, const Staging& to) {
  return add_copy("download", range_of(from), {to.buffer_, to.offset_, to.size_});
}

Batch& Batch::fill(const Tensor& tensor, std::uint32_t word) {
  vk::Range range = range_of(tensor);
  if (range.offset % word_size != 0 || range.size % word_size != 0) fail("only whole 32-bit words can be filled");
  range.written = true;
  if (range.size > 0) commands_.push_back({"fill", {std::move(range)}, vk::Fill{word}});
  return *this;
}

Batch& Batch::timed() {
  timed_ = Timed::ByStep;
  return *this;
}

Batch& Batch::timed_as_whole() {
  timed_ = Timed::AsWhole;
  return *this;
}

Event Batch::submit() const {
  vk::Queue& queue = engine_->queue(queue_);
  return {{engine_, &queue}, queue.submit(commands_, timed_)};
}

vk::Range Batch::range_of(const Tensor& tensor) const {
  if (tensor.engine_ != engine_) fail("the tensor belongs to another Context");
  return {tensor.buffer_, tensor.offset_, tensor.size_bytes()};
}

Batch& Batch::add_copy(std::string name, vk::Range from, vk::Range to) {
  if (from.size != to.size) fail("cannot copy {} bytes into {}", from.size, to.size);
  if (!engine_->owns(*from.buffer) || !engine_->owns(*to.buffer)) fail("the staging memory belongs to another Context");
  if (from.buffer == to.buffer && from.offset < to.offset + to.size && to.offset < from.offset + from.size) {
    fail("cannot copy between overlapping slices");
  }
  to.written = true;
  if (from.size > 0) commands_.push_back({std::move(name), {std::move(from), std::move(to)}, vk::Copy{}});
  return *this;
}

}  // namespace gpuc

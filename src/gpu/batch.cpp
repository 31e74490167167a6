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

template <class Binding>
void require_binding_count(const std::vector<Binding>& bindings, std::size_t given, std::string_view things) {
  if (given == bindings.size()) return;
  std::vector<std::string> names;
  names.reserve(bindings.size());
  for (const Binding& binding : bindings) names.push_back(binding.name);
  fail("takes {} {} ({}), but got {}", names.size(), things, join(names, ", "), given);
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
  return dispatch(kernel, tensors, {}, launch);
}

Batch& Batch::dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors,
                       const std::vector<ImageArgument>& images, const Launch& launch) {
  with_context(kernel.name(), [&] {
    const vk::Pipeline& pipeline = *kernel.pipeline_;
    const Reflection& reflection = kernel.reflection();
    const DeviceLimits& limits = engine_->info().limits;
    if (!engine_->owns(pipeline)) fail("the kernel belongs to another Context");
    require_binding_count(reflection.buffers, tensors.size(), "buffers");
    require_binding_count(reflection.images, images.size(), "images");
    const std::size_t pushed = launch.push.bytes().size();
    if (pushed < reflection.push_size || (pushed > 0 && reflection.push_size == 0)) {
      fail("takes {} bytes of push constants, but got {}", reflection.push_size, pushed);
    }
    std::vector<vk::Range> ranges;
    ranges.reserve(tensors.size() + 1);
    for (std::size_t i = 0; i < tensors.size(); ++i)
      ranges.push_back(bind(range_of(tensors[i]), reflection.buffers[i], limits));
    std::vector<vk::ImageUse> uses;
    uses.reserve(images.size());
    for (std::size_t i = 0; i < images.size(); ++i) uses.push_back(bind_image(images[i], reflection.images[i]));

    if (launch.groups_from) {
      const vk::Range& counts = ranges.emplace_back(range_of(*launch.groups_from));
      if (launch.threads || launch.groups || counts.size != 3 * word_size || counts.offset % word_size != 0)
        fail("an indirect launch needs three words of counts, and neither threads nor groups");
      commands_.push_back(
          {kernel.name(), std::move(ranges), vk::Dispatch{kernel.pipeline_, {}, launch.push}, std::move(uses)});
      return;
    }
    vk::Grid grid = vk::plan_grid(workgroups_of(launch, pipeline.workgroup_size), pipeline, limits);
    if (grid.parts.empty()) return;
    vk::Dispatch dispatch{kernel.pipeline_, std::move(grid.parts), launch.push};
    if (!grid.defines.empty()) {
      KernelOptions options = pipeline.options;
      options.defines.insert(options.defines.end(), grid.defines.begin(), grid.defines.end());
      dispatch.pipeline = engine_->pipeline(pipeline.source, options);
    }
    commands_.push_back({kernel.name(), std::move(ranges), std::move(dispatch), std::move(uses)});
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

Batch& Batch::upload(const Staging& from, const Texture& to) { return add_image_copy(from, to, true); }

Batch& Batch::download(const Texture& from, const Staging& to) { return add_image_copy(to, from, false); }

Batch& Batch::make_mipmaps(const Texture& texture) {
  if (texture.layout().has_mipmaps) commands_.push_back({"mipmaps", {}, vk::MakeMipmaps{}, {use_of(texture, true)}});
  return *this;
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

vk::ImageUse Batch::use_of(const Texture& texture, bool written) const {
  if (texture.engine_ != engine_) fail("the texture belongs to another Context");
  return {texture.image_, VK_NULL_HANDLE, written};
}

vk::ImageUse Batch::bind_image(const ImageArgument& argument, const ImageBinding& binding) const {
  vk::ImageUse use;
  if (binding.has_texture()) {
    if (!argument.texture) fail("image '{}' needs a texture", binding.name);
    const TextureLayout& layout = argument.texture->layout();
    if (layout.kind != binding.texture_kind || layout.format.shader_type() != binding.shader_type ||
        binding.format.value_or(layout.format) != layout.format ||
        (binding.kind == ImageBinding::Kind::Storage && !layout.is_storage)) {
      fail("image '{}' is declared otherwise than its texture, which is {}", binding.name, layout.format.name());
    }
    use = use_of(*argument.texture, binding.written);
  }
  if (!binding.has_sampler()) return use;
  if (use.image && !use.image->can_filter && argument.sampler.filter != Sampler::Filter::Nearest)
    fail("this device cannot filter {}, so '{}' needs the filter nearest", use.image->layout.format.name(),
         binding.name);
  use.sampler = engine_->sampler(argument.sampler);
  return use;
}

Batch& Batch::add_image_copy(const Staging& staging, const Texture& texture, bool is_upload) {
  const TextureLayout& layout = texture.layout();
  if (staging.size_ != layout.size_bytes())
    fail("the texture holds {} bytes, not {}", layout.size_bytes(), staging.size_);
  if (staging.offset_ % std::max(layout.format.size(), word_size) != 0) fail("the texels are not aligned");
  if (!engine_->owns(*staging.buffer_)) fail("the staging memory belongs to another Context");
  commands_.push_back({is_upload ? "upload" : "download",
                       {{staging.buffer_, staging.offset_, staging.size_, !is_upload}},
                       vk::CopyImage{},
                       {use_of(texture, is_upload)}});
  return *this;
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

#include "gpu/texture.hpp"

#include "base/checked.hpp"
#include "gpu/batch.hpp"
#include "gpu/vk/engine.hpp"

namespace gpuc {

std::size_t TextureLayout::size_bytes() const { return checked_product(width, height, depth, format.size()); }

Texture::Texture(std::shared_ptr<vk::Engine> engine, const TextureLayout& layout)
    : engine_(std::move(engine)), image_(engine_->allocate(layout)) {
  const vk::Command initialise{"clear", {}, vk::InitialiseImage{}, {{image_, VK_NULL_HANDLE, true}}};
  engine_->queue(QueueKind::Compute).submit({initialise}, Timed::No);
}

const TextureLayout& Texture::layout() const { return image_->layout; }

void Texture::write(ByteView texels) const {
  const ProfiledStage stage(engine_->profiler(), "upload");
  const Staging staging(*engine_, texels.size());
  std::ranges::copy(texels, staging.bytes().begin());
  Batch(engine_).upload(staging, *this).submit();
}

void Texture::read(MutableBytes into) const {
  const Staging staging(*engine_, into.size());
  Batch(engine_).download(*this, staging).submit().wait();
  std::ranges::copy(staging.bytes(), into.begin());
}

}  // namespace gpuc

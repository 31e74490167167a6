#include "run/bindings.hpp"

#include "base/fail.hpp"

namespace gpuc::kernel {
namespace {

// A file or a temporary as one pass sees it, for the choice of a grid.
struct GridSource {
  const KernelFile* file;
  bool is_written;
  bool has_fixed_size;
  std::size_t elements;
  Extent grid;

  // The lowest decides the grid.
  int rank() const {
    if (is_written && file->is_result()) return 0;
    if (is_written && file->is_temporary && !has_fixed_size) return 1;
    if (file->input) return 2;
    return has_fixed_size ? 4 : 3;
  }
};

Extent grid_over(const Shape& shape, std::size_t elements, const std::array<std::uint32_t, 3>& workgroup) {
  if (workgroup[2] > 1 && shape.size() >= 3) return {shape[2], shape[1], shape[0]};
  if (workgroup[1] > 1 && shape.size() >= 2) return {shape[1], shape[0]};
  return elements;
}

// An unknown name is the likelier mistake, so it is reported before whatever it leaves unbound.
std::span<const Pass> with_known_names(const RunOptions& options, std::span<const Pass> passes) {
  for (const KernelFile& file : options.files) {
    const auto as_buffer = [&](const Pass& pass) { return find_slot(pass.reflection(), file.name).has_value(); };
    const auto as_image = [&](const Pass& pass) { return find_image(pass.reflection(), file.name) != nullptr; };
    const bool is_buffer = std::ranges::any_of(passes, as_buffer);
    if (is_buffer != std::ranges::any_of(passes, as_image)) continue;
    if (is_buffer) fail("'{}' is both a buffer and an image", file.name);
    fail("{} '{}'", passes.size() == 1 ? "it has no" : "no kernel has", file.name);
  }
  return passes;
}

}  // namespace

Bindings::Bindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays,
                   const DeviceLimits& limits)
    : buffers(options, with_known_names(options, passes), arrays, limits),
      images(options, passes, arrays),
      options_(options),
      passes_(passes) {
  for (const auto& names : options.swaps) swaps_.push_back(plan_swap(names));
}

Bindings::Swap Bindings::plan_swap(const std::array<std::string, 2>& names) const {
  Swap swap{images.index_of(names[0]).has_value()};
  if (images.index_of(names[1]).has_value() != swap.is_of_images)
    fail("only one of '{}' and '{}' is an image, so they cannot be swapped", names[0], names[1]);
  std::array<bool, 2> is_written{};
  std::array<KernelFile, 2> files;
  for (std::size_t i = 0; i < 2; ++i) {
    const std::string& name = names.at(i);
    const std::size_t index = swap.is_of_images ? *images.index_of(name) : buffers.place_of(name).block;
    swap.indices.at(i) = index;
    is_written.at(i) = swap.is_of_images ? images[index].is_written : buffers.is_written(index);
    // The swap may name a block, and the file one of its members.
    for (const KernelFile& file : options_.files) {
      const BufferBindings::Bound* bound = swap.is_of_images ? nullptr : buffers.find(file.name);
      if ((file.name == name || (bound && bound->block == index)) && !files.at(i).is_result()) files.at(i) = file;
    }
  }
  const auto [a, b] = swap.indices;
  if (swap.is_of_images ? images[a].layout != images[b].layout : buffers.size_of_block(a) != buffers.size_of_block(b))
    fail("'{}' and '{}' differ in size{}, so they cannot be swapped", names[0], names[1],
         swap.is_of_images ? " or format" : "");

  const auto holds_state = [&](std::size_t own, std::size_t other) {
    const bool has_scratch = files.at(own).input && files.at(other).is_temporary && is_written.at(other);
    return files.at(own).is_result() && (!is_written.at(own) || has_scratch);
  };
  swap.follows_last_repeat = holds_state(0, 1) || holds_state(1, 0);
  return swap;
}

void Bindings::Swap::apply(DeviceData& data) const {
  const auto [a, b] = indices;
  if (is_of_images) {
    std::swap(data.textures[a], data.textures[b]);
  } else {
    std::swap(data.blocks.at(a), data.blocks.at(b));
  }
}

void Bindings::swap(DeviceData& data) const {
  for (const Swap& swap : swaps_) swap.apply(data);
}

void Bindings::undo_swap(DeviceData& data) const {
  for (std::size_t i = swaps_.size(); i-- > 0;) swaps_[i].apply(data);
}

void Bindings::swap_states(DeviceData& data) const {
  for (const Swap& swap : swaps_) {
    if (swap.follows_last_repeat) swap.apply(data);
  }
}

Extent Bindings::default_grid(std::size_t pass, const std::array<std::uint32_t, 3>& workgroup) const {
  std::vector<GridSource> sources;
  for (const KernelFile& file : options_.files) {
    if (const ImageBinding* image = find_image(passes_[pass].reflection(), file.name)) {
      const TextureLayout& layout = images[*images.index_of(file.name)].layout;
      sources.push_back({&file,
                         image->written,
                         false,
                         layout.width * layout.height * layout.depth,
                         {layout.width, layout.height, layout.depth}});
    } else if (const auto place = buffers.place_in(pass, file.name)) {
      const Slot& slot = place->slot;
      const Shape& shape = buffers.find(file.name)->shape;
      const std::size_t elements = ceil_div(element_count(shape), slot.lanes());
      sources.push_back({&file, slot.buffer && slot.buffer->written, slot.member->length.has_value(), elements,
                         grid_over(shape, elements, workgroup)});
    }
  }
  if (sources.empty()) return 1;
  const GridSource& first = *std::ranges::min_element(sources, {}, &GridSource::rank);
  for (const GridSource& other : sources) {
    const bool is_read = other.file->input || other.file->is_temporary;
    if (!first.has_fixed_size || !is_read || other.elements <= first.elements) continue;
    fail_usage(
        "'{0}' has a fixed size of {1}, and '{2}' has {3} elements, so the grid{4} is unclear; add --grid {3} for an "
        "invocation for each of those, or --grid {1}",
        first.file->name, first.elements, other.file->name, other.elements,
        passes_.size() == 1 ? "" : " of " + passes_[pass].title());
  }
  return first.grid;
}

DType Bindings::stored_type(const std::string& name) const {
  return format_of(name) ? format_of(name)->dtype : buffers.find(name)->slot.dtype();
}

const TexelFormat* Bindings::format_of(const std::string& name) const {
  const std::optional<std::size_t> image = images.index_of(name);
  return image ? &images[*image].layout.format : nullptr;
}

AnnotatedArray Bindings::fetch(const std::string& name, const DeviceData& data, DType image_type) const {
  if (const auto image = images.index_of(name))
    return ImageBindings::fetch(images[*image], data.textures[*image], image_type);
  const BufferBindings::Bound& bound = *buffers.find(name);
  return BufferBindings::fetch(bound, data.blocks.at(bound.block));
}

std::size_t Bindings::bytes_moved() const {
  std::size_t bytes = 0;
  for (const KernelFile& file : options_.files) {
    const std::optional<std::size_t> image = images.index_of(file.name);
    const std::size_t size = image ? images[*image].layout.size_bytes()
                                   : element_count(buffers.find(file.name)->shape) * size_of(stored_type(file.name));
    bytes += size * ((file.input ? 1U : 0U) + (file.is_result() ? 1U : 0U));
  }
  return bytes;
}

}  // namespace gpuc::kernel

#include "run/buffer_bindings.hpp"

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "run/hlsl.hpp"

namespace gpuc::kernel {
namespace {

std::size_t end_of(const BufferBindings::Bound& bound) {
  return bound.slot.end(bound.slot.elements_of(element_count(bound.shape)));
}

// Without the padding of its last element, where HLSL packs the next member.
std::size_t end_of_numbers(const BufferBindings::Bound& bound) {
  const BlockMember& member = *bound.slot.member;
  const std::size_t end = end_of(bound);
  if (member.stride == 0 || end == member.offset || member.places.empty()) return end;
  return end - member.stride + std::ranges::max(member.places) +
         size_of(member.scalar ? *member.scalar : member.types.back());
}

// A ByteAddressBuffer gets its file's bits, since only the kernel knows whether they are floats.
DType raw_type_for(const KernelFile& file, const OpenArrays& arrays) {
  const std::optional<std::string>& source = file.input || file.dtype ? file.input : file.expected;
  const DType dtype = source ? arrays.at(*source).info().dtype : file.dtype.value_or(DType::U32);
  if (size_of(dtype) != 4) {
    fail("'{}' is a ByteAddressBuffer, whose bits are not converted, so it needs f32, i32 or u32, and not {}",
         file.name, name_of(dtype));
  }
  return dtype;
}

// The options that name a buffer without binding it.
std::vector<std::string> names_in_controls(const RunOptions& options) {
  std::vector<std::string> names;
  for (const auto& pair : options.swaps) names.insert(names.end(), pair.begin(), pair.end());
  if (options.until) names.push_back(*options.until);
  for (const PassOptions& pass : options.passes) {
    if (pass.grid_from) names.push_back(*pass.grid_from);
  }
  return names;
}

}  // namespace

BufferBindings::BufferBindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays,
                               const DeviceLimits& limits)
    : options_(options), passes_(passes) {
  std::size_t next_block = 0;
  for (const Pass& pass : passes) {
    for (std::size_t& block : blocks_by_pass_.emplace_back(pass.reflection().buffers.size() + 1)) block = next_block++;
  }
  for (const KernelFile& file : options.files) share(file.name);
  for (const std::string& name : names_in_controls(options)) share(name);
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    for (const auto& [name, text] : passes[pass].options.settings) {
      // Constants are each kernel's own.
      const auto place = find_constant(passes[pass].reflection(), name) ? std::nullopt : place_in(pass, name);
      if (place && place->slot.buffer && place->slot.buffer->kind == BufferBinding::Kind::Storage) share(name);
    }
  }

  // A temporary with no shape may take that of what it is swapped with, so it comes after.
  const auto borrows_shape = [](const KernelFile& file) { return file.is_temporary && !file.shape; };
  for (const bool is_late : {false, true}) {
    for (const KernelFile& file : options.files) {
      if (borrows_shape(file) == is_late) bind_file(file, arrays);
    }
  }
  for (std::size_t pass = 0; pass < passes.size(); ++pass) bind_settings(pass);
  if (options.counter) bind_counter(*options.counter);
  if (options.until) bind_if_unbound(*options.until, 1);
  for (const PassOptions& pass : options.passes) {
    if (pass.grid_from) bind_if_unbound(*pass.grid_from, 3);
  }
  for (std::size_t block = 0; block < next_block; ++block) {
    for (const Declaration& declaration : declarations_of(block)) require_bound(block, declaration, limits);
  }
}

const BufferBindings::Bound* BufferBindings::find(const std::string& name) const {
  const auto found = std::ranges::find_if(bound_, [&](const Bound& bound) { return bound.file.name == name; });
  return found == bound_.end() ? nullptr : &*found;
}

std::optional<BufferBindings::Place> BufferBindings::place_in(std::size_t pass, const std::string& name) const {
  const Reflection& reflection = passes_[pass].reflection();
  const std::optional<Slot> slot = find_slot(reflection, name);
  if (!slot) return std::nullopt;
  const std::vector<std::size_t>& blocks = blocks_by_pass_[pass];
  return Place{slot->buffer ? blocks[narrow<std::size_t>(slot->buffer - reflection.buffers.data())] : blocks.back(),
               *slot};
}

std::vector<BufferBindings::Place> BufferBindings::places_of(const std::string& name) const {
  std::vector<Place> places;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    if (const std::optional<Place> place = place_in(pass, name)) places.push_back(*place);
  }
  return places;
}

BufferBindings::Place BufferBindings::place_of(const std::string& name) const {
  const std::vector<Place> places = places_of(name);
  for (const Place& place : places) {
    if (place.slot.buffer) return place;
  }
  if (places.empty()) fail("{} '{}'", passes_.size() == 1 ? "it has no" : "no kernel has", name);
  fail("'{}' is not in a buffer", name);
}

std::span<const std::size_t> BufferBindings::blocks_of(std::size_t pass) const {
  return std::span(blocks_by_pass_[pass]).first(blocks_by_pass_[pass].size() - 1);
}

std::vector<BufferBindings::Declaration> BufferBindings::declarations_of(std::size_t block) const {
  std::vector<Declaration> found;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    const std::vector<BufferBinding>& buffers = passes_[pass].reflection().buffers;
    for (std::size_t i = 0; i <= buffers.size(); ++i) {
      if (blocks_by_pass_[pass][i] == block) found.push_back({pass, i < buffers.size() ? &buffers[i] : nullptr});
    }
  }
  return found;
}

std::vector<const BufferBindings::Bound*> BufferBindings::within(std::size_t block) const {
  std::vector<const Bound*> found;
  for (const Bound& bound : bound_) {
    if (bound.block == block) found.push_back(&bound);
  }
  return found;
}

bool BufferBindings::is_written(std::size_t block) const {
  return std::ranges::any_of(declarations_of(block), [](const auto& one) { return one.buffer && one.buffer->written; });
}

bool BufferBindings::is_swapped(std::size_t block) const {
  for (const auto& pair : options_.swaps) {
    for (const std::string& name : pair) {
      if (std::ranges::count(places_of(name), block, &Place::block) > 0) return true;
    }
  }
  return false;
}

// Joins the blocks of all the buffers that have this name.
void BufferBindings::share(const std::string& name) {
  std::optional<Place> first;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    const std::optional<Place> place = place_in(pass, name);
    if (!place || !place->slot.buffer) continue;
    if (!first) first = place;
    const std::string kernel = passes_[pass].title();
    if (!place->slot.is_laid_out_as(first->slot))
      fail("in {}, '{}' has another type, or another place in its block, than in an earlier kernel", kernel, name);
    if (place->block == first->block) continue;
    for (std::vector<std::size_t>& blocks : blocks_by_pass_) {
      if (std::ranges::count(blocks, place->block) > 0 && std::ranges::count(blocks, first->block) > 0)
        fail("one kernel has '{}' in a block with members that another has in two blocks", name);
      std::ranges::replace(blocks, place->block, first->block);
    }
  }
}

// Each pass's push constants get a copy of an input.
void BufferBindings::bind_file(const KernelFile& file, const OpenArrays& arrays) {
  const bool is_raw = std::ranges::any_of(passes_, [&](const Pass& pass) {
    const std::optional<Slot> slot = find_slot(pass.reflection(), file.name);
    return slot && slot->buffer && is_raw_buffer(pass, *slot->buffer);
  });
  std::vector<std::size_t> done;
  for (auto [block, slot] : places_of(file.name)) {
    if (is_raw) slot.raw_type = raw_type_for(file, arrays);
    if (std::ranges::count(done, block) > 0) continue;
    done.push_back(block);
    if (file.is_result() && (!slot.buffer || !(is_written(block) || is_swapped(block))))
      fail("{} write '{}', so that is no output", passes_.size() == 1 ? "it cannot" : "no kernel can", file.name);
    if (file.is_temporary && file.dtype.value_or(slot.dtype()) != slot.dtype())
      fail("'{}' is declared as {}, not {}", file.name, name_of(slot.dtype()), name_of(*file.dtype));
    Bound bound{file, block, slot, file.input ? std::optional(arrays.at(*file.input)) : std::nullopt};
    bound.shape = shape_for(bound, arrays);
    add(std::move(bound));
  }
}

Shape BufferBindings::shape_for(const Bound& bound, const OpenArrays& arrays) const {
  const KernelFile& file = bound.file;
  if (bound.values && file.shape && element_count(*file.shape) != element_count(bound.values->info().shape)) {
    fail("'{}' comes in as {}, so it cannot go out as {}", file.name, format_shape(bound.values->info().shape),
         format_shape(*file.shape));
  }
  if (file.shape) return *file.shape;
  if (bound.values) return bound.values->info().shape;
  if (file.expected) return arrays.at(*file.expected).info().shape;
  for (const std::string& partner : options_.partners_of(file.name)) {
    if (file.is_temporary && find(partner)) return find(partner)->shape;
  }
  const Shape* first = arrays.inputs.empty() ? nullptr : &arrays.inputs[0].array.info().shape;
  if (const auto length = bound.slot.member->length) {
    const std::size_t numbers = *length * bound.slot.lanes();
    return first && element_count(*first) == numbers ? *first : Shape{numbers};
  }
  if (first) return *first;
  fail("with no input, '{0}' needs a shape, as in {0}={1}{2}:64x64", file.name,
       file.is_temporary ? "" : file.output.value_or("-") + ":", name_of(bound.slot.dtype()));
}

void BufferBindings::bind_settings(std::size_t pass) {
  for (const auto& [name, text] : passes_[pass].options.settings) {
    if (find_constant(passes_[pass].reflection(), name)) continue;
    const std::optional<Place> place = place_in(pass, name);
    if (passes_.size() == 1 && !place) fail("it has no '{}'", name);
    if (!place) fail("{} has no '{}', and --set goes with the kernel before it", passes_[pass].title(), name);
    const AnnotatedArray values(parse_numbers(name, text, place->slot.dtype()));
    add({{name}, place->block, place->slot, values, values.info().shape});
  }
}

// Its value is written before each repeat.
void BufferBindings::bind_counter(const std::string& name) {
  const std::vector<Place> places = places_of(name);
  if (places.empty()) fail("--counter needs a push constant or a uniform named '{}'", name);
  for (const auto& [block, slot] : places) {
    const bool is_constant = !slot.buffer || slot.buffer->kind == BufferBinding::Kind::Uniform;
    if (!is_constant || slot.member->stride != 0 || slot.lanes() != 1 || size_of(slot.dtype()) != 4)
      fail("for --counter, '{}' must be a push constant or a uniform, and one number of 32 bits", name);
    const auto is_counter = [&](const Bound* other) { return other->file.name == name && !other->values; };
    if (std::ranges::none_of(within(block), is_counter)) add({{name}, block, slot, {}, {1}});
  }
}

// The member of --until or --grid-from needs no --temp. If it is a runtime-sized array, it gets `numbers` numbers.
void BufferBindings::bind_if_unbound(const std::string& name, std::size_t numbers) {
  const auto [block, slot] = place_of(name);
  const std::size_t elements = slot.member->length.value_or(ceil_div(numbers, slot.lanes()));
  for (const Bound* other : within(block)) {
    if (other->slot.member->offset == slot.member->offset) return;
  }
  add({{name}, block, slot, {}, {elements * slot.lanes()}});
}

void BufferBindings::add(Bound bound) {
  const std::size_t end = end_of_numbers(bound);
  for (const Bound* other : within(bound.block)) {
    if (other->file.name == bound.file.name && !other->file.is_result() && !bound.file.is_result())
      fail("'{}' is given twice", bound.file.name);
    if (other->slot.member->offset < end && bound.slot.member->offset < end_of_numbers(*other))
      fail("'{}' and '{}' are the same memory; to read and write it, use --inout", other->file.name, bound.file.name);
  }
  bound_.push_back(std::move(bound));
}

void BufferBindings::require_bound(std::size_t block, const Declaration& declaration,
                                   const DeviceLimits& limits) const {
  const auto& [pass, buffer] = declaration;
  const std::vector<const Bound*> bound = within(block);
  const std::string owner = passes_.size() == 1 ? "" : " of " + passes_[pass].title();
  const bool is_uniform = buffer && buffer->kind == BufferBinding::Kind::Uniform;
  if (!buffer || (is_uniform && !is_written(block))) {
    for (const BlockMember& member : buffer ? buffer->members : passes_[pass].reflection().push_constants) {
      const auto gives_it = [&](const Bound* one) { return one->slot.member->offset == member.offset; };
      if (std::ranges::none_of(bound, gives_it) && (!buffer || may_read(passes_[pass], *buffer, member)))
        fail("'{0}'{1} has no value; add --set {0}=VALUE{2}", member.name, owner, owner.empty() ? "" : " after it");
    }
  }
  if (!buffer) return;
  const std::string& name = buffer->members.back().name;
  if (bound.empty()) {
    fail("nothing is bound to '{0}'{1}; add {2} {0}=FILE{3}", name, owner,
         buffer->written ? "--in, --out or --inout" : "--in", buffer->written ? ", or --temp " + name : "");
  }
  if (const std::size_t most = is_uniform ? limits.uniform_range : limits.buffer_range; size_of_block(block) > most)
    fail("'{}' is {}, and this device binds at most {}", name, format_size(size_of_block(block)), format_size(most));
}

std::size_t BufferBindings::size_of_block(std::size_t block) const {
  std::size_t size = 0;
  for (const auto& [pass, buffer] : declarations_of(block))
    size = std::max<std::size_t>(size, buffer ? buffer->fixed_size : passes_[pass].reflection().push_size);
  for (const Bound* bound : within(block)) size = std::max(size, end_of(*bound));
  return size;
}

Bytes BufferBindings::assemble(std::size_t block) const {
  Bytes bytes(size_of_block(block));
  for (const Bound* bound : within(block)) {
    if (!bound->values) continue;
    Array stored = bound->values->values().to_host();
    const Array values = with_context(bound->file.input.value_or(bound->file.name),
                                      [&] { return convert(std::move(stored), bound->slot.dtype()); });
    bound->slot.pack(values.bytes(), bytes);
  }
  return bytes;
}

std::map<std::size_t, Tensor> BufferBindings::upload(const Context& gpu) const {
  std::map<std::size_t, Tensor> tensors;
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    for (const std::size_t block : blocks_of(pass)) {
      if (!tensors.contains(block)) tensors.emplace(block, upload(gpu, block));
    }
  }
  return tensors;
}

Tensor BufferBindings::upload(const Context& gpu, std::size_t block) const {
  const std::size_t size = size_of_block(block);
  const std::vector<const Bound*> members = within(block);
  const Bound& first = *members[0];
  const std::size_t width = size_of(first.slot.dtype());
  const bool is_whole = members.size() == 1 && first.values && first.slot.is_dense() &&
                        first.values->info().dtype == first.slot.dtype() && element_count(first.shape) * width == size;
  const Tensor* resident = is_whole ? first.values->values().tensor_on(gpu) : nullptr;
  if (resident && !is_written(block) && !is_swapped(block)) return resident->as(DType::U8, {size});

  const Tensor words = gpu.tensor<std::uint8_t>({round_up(std::max<std::size_t>(size, 1), 4)});
  Tensor tensor = words.slice(0, size);
  gpu.batch().fill(words, 0).submit();
  if (resident) {
    gpu.batch().copy(*resident, tensor).submit();
  } else if (is_whole) {
    const auto upload_range = [&](std::size_t begin, std::size_t end) {
      tensor.slice(begin, end - begin).write_with([&](std::size_t offset, MutableBytes piece) {
        first.values->values().read((begin + offset) / width, piece);
      });
    };
    parallel_ranges(size, 32 * mebibyte, std::min<std::size_t>(available_threads(), 8), upload_range);
  } else if (std::ranges::any_of(members, [](const Bound* bound) { return bound->values.has_value(); })) {
    tensor.write(assemble(block));
  }
  return tensor;
}

AnnotatedArray BufferBindings::fetch(const Bound& bound, const Tensor& block) {
  const Slot& slot = bound.slot;
  const DType dtype = slot.dtype();
  if (slot.is_dense()) {
    const Tensor numbers = block.slice(slot.member->offset, element_count(bound.shape) * size_of(dtype));
    return AnnotatedArray(Array(numbers.as(dtype, bound.shape)));
  }
  Array numbers(dtype, bound.shape);
  slot.unpack(block.download<std::uint8_t>(), numbers.bytes());
  return AnnotatedArray(std::move(numbers));
}

}  // namespace gpuc::kernel

#include "run/bindings.hpp"

#include <charconv>

#include "array/annotated.hpp"
#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace gpuc::kernel {
namespace {

Array parse_numbers(const std::string& name, const std::string& text, DType dtype) {
  const std::vector<std::string_view> fields = split(text, ',');
  Array numbers(DType::F64, {fields.size()});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string field = lower_case(trim(fields[i]));
    std::optional<double> number = field == "true" ? 1 : field == "false" ? 0 : parse_number(field);
    std::uint32_t bits = 0;
    if (field.starts_with("0x") &&
        std::from_chars(field.data() + 2, field.data() + field.size(), bits, 16).ptr == field.data() + field.size())
      number = bits;
    if (!number) fail("{}={}: expected a number, or several with commas between", name, text);
    numbers.values<double>()[i] = *number;
  }
  return with_context(name + "=" + text, [&] { return convert(std::move(numbers), dtype); });
}

bool is_constant(const Reflection& reflection, const std::string& name) {
  return std::ranges::count(reflection.constants, name, &SpecializationConstant::name) > 0;
}

Array values_of(const Bindings::Bound& bound) {
  Array array = bound.values->values().to_host();
  return with_context(bound.file.input.value_or(bound.file.name),
                      [&] { return convert(std::move(array), bound.slot.dtype()); });
}

}  // namespace

const AnnotatedArray& OpenArrays::at(const std::string& path) const {
  const auto input = std::ranges::find(inputs, path, &ArrayInput::path);
  return (input != inputs.end() ? *input : *std::ranges::find(expected, path, &ArrayInput::path)).array;
}

std::vector<Constant> constants_of(const RunOptions& options, const Reflection& reflection) {
  std::vector<Constant> constants;
  for (const auto& [name, text] : options.settings) {
    if (!is_constant(reflection, name)) continue;
    const DType type = std::ranges::find(reflection.constants, name, &SpecializationConstant::name)->type;
    const Array value = parse_numbers(name, text, type);
    if (value.shape()[0] != 1 || (size_of(type) != 4 && type != DType::Bool))
      fail("'{}' can be set only to one number, of 32 bits", name);
    Constant& constant = constants.emplace_back(Constant{name, value.bytes()[0] != 0});
    if (type == DType::I32) constant.value = value.values<std::int32_t>()[0];
    if (type == DType::U32) constant.value = value.values<std::uint32_t>()[0];
    if (type == DType::F32) constant.value = value.values<float>()[0];
  }
  return constants;
}

Bindings::Bindings(const RunOptions& options, const Reflection& reflection, const OpenArrays& arrays,
                   const DeviceLimits& limits)
    : reflection_(reflection) {
  std::optional<Shape> first_shape;
  for (const KernelFile& file : options.files) {
    if (file.input && !first_shape) first_shape = arrays.at(*file.input).info().shape;
  }
  for (const KernelFile& file : options.files) bind_file(file, arrays, first_shape);
  for (const auto& [name, text] : options.settings) {
    if (is_constant(reflection, name)) continue;
    const Slot slot = slot_named(name);
    const AnnotatedArray values(parse_numbers(name, text, slot.dtype()));
    add({{name}, slot, values, values.info().shape});
  }
  require_all_bound(limits);
}

Slot Bindings::slot_named(const std::string& name) const {
  const std::optional<Slot> slot = find_slot(reflection_, name);
  if (!slot) fail("it has no '{}'", name);
  return *slot;
}

void Bindings::bind_file(const KernelFile& file, const OpenArrays& arrays, const std::optional<Shape>& first_shape) {
  Bound bound{file, slot_named(file.name), file.input ? std::optional(arrays.at(*file.input)) : std::nullopt};
  const BlockMember& member = *bound.slot.member;
  if ((file.output || file.expected) && (!bound.slot.buffer || !bound.slot.buffer->written))
    fail("it cannot write '{}', so that is no output", file.name);
  if (bound.values) {
    bound.shape = bound.values->info().shape;
    if (file.shape && element_count(*file.shape) != element_count(bound.shape))
      fail("'{}' comes in as {}, so it cannot go out as {}", file.name, format_shape(bound.shape),
           format_shape(*file.shape));
  } else if (file.expected) {
    bound.shape = arrays.at(*file.expected).info().shape;
  } else if (member.length && (!first_shape || element_count(*first_shape) != *member.length * bound.slot.lanes())) {
    bound.shape = {*member.length * bound.slot.lanes()};
  } else if (first_shape || file.shape) {
    bound.shape = first_shape.value_or(Shape());
  } else {
    fail("with no input, '{}' needs a shape, as in {}={}:{}:64x64", file.name, file.name, file.output.value_or("-"),
         name_of(bound.slot.dtype()));
  }
  if (file.shape) bound.shape = *file.shape;
  add(std::move(bound));
}

void Bindings::add(Bound bound) {
  const std::size_t end = bound.slot.end(bound.slot.elements_of(element_count(bound.shape)));
  for (const Bound* other : within(bound.slot.buffer)) {
    const std::size_t other_end = other->slot.end(other->slot.elements_of(element_count(other->shape)));
    if (other->file.name == bound.file.name && !other->file.output && !other->file.expected && !bound.file.output &&
        !bound.file.expected)
      fail("'{}' is given twice", bound.file.name);
    if (other->slot.member->offset < end && bound.slot.member->offset < other_end)
      fail("'{}' and '{}' are the same memory; to read and write it, use --inout", other->file.name, bound.file.name);
  }
  bound_.push_back(std::move(bound));
}

void Bindings::require_all_bound(const DeviceLimits& limits) const {
  const auto require_set = [&](const std::vector<BlockMember>& members) {
    for (const BlockMember& member : members) {
      if (std::ranges::none_of(bound_, [&](const Bound& bound) { return bound.slot.member == &member; }))
        fail("'{}' has no value; add --set {}=VALUE", member.name, member.name);
    }
  };
  for (const BufferBinding& buffer : reflection_.buffers) {
    const bool is_uniform = buffer.kind == BufferBinding::Kind::Uniform;
    if (is_uniform) require_set(buffer.members);
    const std::string& name = buffer.members.back().name;
    if (within(&buffer).empty())
      fail("nothing is bound to '{}'; add {} {}=FILE", name, buffer.written ? "--in, --out or --inout" : "--in", name);
    if (const std::size_t most = is_uniform ? limits.uniform_range : limits.buffer_range; size_of_block(&buffer) > most)
      fail("'{}' is {}, and this device binds at most {}", name, format_size(size_of_block(&buffer)),
           format_size(most));
  }
  require_set(reflection_.push_constants);
}

std::vector<const Bindings::Bound*> Bindings::within(const BufferBinding* buffer) const {
  std::vector<const Bound*> found;
  for (const Bound& bound : bound_) {
    if (bound.slot.buffer == buffer) found.push_back(&bound);
  }
  return found;
}

std::size_t Bindings::size_of_block(const BufferBinding* buffer) const {
  std::size_t size = buffer ? buffer->fixed_size : reflection_.push_size;
  for (const Bound* bound : within(buffer))
    size = std::max(size, bound->slot.end(bound->slot.elements_of(element_count(bound->shape))));
  return size;
}

Bytes Bindings::assemble(const BufferBinding* buffer) const {
  Bytes block(size_of_block(buffer));
  for (const Bound* bound : within(buffer)) {
    if (!bound->values) continue;
    const Array values = values_of(*bound);
    bound->slot.pack(values.bytes(), block);
  }
  return block;
}

Extent Bindings::default_grid(const std::array<std::uint32_t, 3>& workgroup) const {
  auto first =
      std::ranges::find_if(bound_, [](const Bound& bound) { return bound.file.output || bound.file.expected; });
  if (first == bound_.end())
    first = std::ranges::find_if(bound_, [](const Bound& bound) { return bound.file.input.has_value(); });
  if (first == bound_.end()) return 1;
  const auto elements_in = [](const Bound& bound) { return bound.slot.elements_of(element_count(bound.shape)); };
  for (const Bound& input : bound_) {
    if (!first->slot.member->length || !input.file.input || elements_in(input) <= elements_in(*first)) continue;
    fail_usage(
        "'{}' has a fixed size of {}, and '{}' has {} elements, so the grid is unclear; add --grid {} for an "
        "invocation for each of those, or --grid {}",
        first->file.name, elements_in(*first), input.file.name, elements_in(input), elements_in(input),
        elements_in(*first));
  }
  const Shape& shape = first->shape;
  if (workgroup[2] > 1 && shape.size() >= 3) return {shape[2], shape[1], shape[0]};
  if (workgroup[1] > 1 && shape.size() >= 2) return {shape[1], shape[0]};
  return elements_in(*first);
}

PushConstants Bindings::push_constants() const { return PushConstants::of_bytes(assemble(nullptr)); }

std::vector<Tensor> Bindings::upload(const Context& gpu) const {
  std::vector<Tensor> tensors;
  for (const BufferBinding& buffer : reflection_.buffers) {
    const std::size_t size = size_of_block(&buffer);
    const std::vector<const Bound*> members = within(&buffer);
    const Bound& first = *members[0];
    const bool is_whole = members.size() == 1 && first.values && first.slot.is_dense() &&
                          first.values->info().dtype == first.slot.dtype() &&
                          element_count(first.shape) * size_of(first.slot.dtype()) == size;
    const Tensor* resident = is_whole ? first.values->values().tensor_on(gpu) : nullptr;
    if (resident && !buffer.written) {
      tensors.push_back(resident->as(DType::U8, {size}));
      continue;
    }
    const Tensor words = gpu.tensor<std::uint8_t>({round_up(std::max<std::size_t>(size, 1), 4)});
    const Tensor& tensor = tensors.emplace_back(words.slice(0, size));
    gpu.batch().fill(words, 0).submit();
    if (resident) {
      gpu.batch().copy(*resident, tensor).submit();
    } else if (is_whole) {
      const std::size_t width = size_of(first.slot.dtype());
      parallel_ranges(size, 32 * mebibyte, std::min<std::size_t>(available_threads(), 8),
                      [&](std::size_t begin, std::size_t end) {
                        tensor.slice(begin, end - begin).write_with([&](std::size_t offset, MutableBytes piece) {
                          first.values->values().read((begin + offset) / width, piece);
                        });
                      });
    } else if (std::ranges::any_of(members, [](const Bound* bound) { return bound->values.has_value(); })) {
      tensor.write(assemble(&buffer));
    }
  }
  return tensors;
}

AnnotatedArray Bindings::fetch(const Bound& bound, const std::vector<Tensor>& tensors) const {
  const Slot& slot = bound.slot;
  const Tensor& block = tensors[index_of(bound.file.name)];
  const DType dtype = slot.dtype();
  if (slot.is_dense())
    return AnnotatedArray(
        Array(block.slice(slot.member->offset, element_count(bound.shape) * size_of(dtype)).as(dtype, bound.shape)));
  Array numbers(dtype, bound.shape);
  slot.unpack(block.download<std::uint8_t>(), numbers.bytes());
  return AnnotatedArray(std::move(numbers));
}

std::size_t Bindings::index_of(const std::string& name) const {
  const Slot slot = slot_named(name);
  if (!slot.buffer) fail("'{}' is not in a buffer", name);
  return narrow<std::size_t>(slot.buffer - reflection_.buffers.data());
}

}  // namespace gpuc::kernel

// A safetensors file is the length of a JSON header, the header, and then the arrays' bytes, little-endian.

#include <nlohmann/json.hpp>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "io/container.hpp"
#include "io/json_depth.hpp"

namespace gpuc {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are read and written as they lie");

constexpr auto safetensors_types = std::to_array<Named<DType>>({{"BOOL", DType::Bool},
                                                                {"U8", DType::U8},
                                                                {"I8", DType::I8},
                                                                {"U16", DType::U16},
                                                                {"I16", DType::I16},
                                                                {"U32", DType::U32},
                                                                {"I32", DType::I32},
                                                                {"U64", DType::U64},
                                                                {"I64", DType::I64},
                                                                {"F16", DType::F16},
                                                                {"BF16", DType::BF16},
                                                                {"F32", DType::F32},
                                                                {"F64", DType::F64}});

nlohmann::json read_safetensors_header(Input& input) {
  constexpr std::size_t deepest = 3;
  const auto size = ByteReader(input.read(8), std::endian::little).read<std::uint64_t>();
  if (size > max_safetensors_header_bytes) {
    fail("its header claims {} bytes, and the limit is {}; is it a safetensors file?", size,
         format_size(max_safetensors_header_bytes));
  }
  input.expect(size);
  const Bytes text = input.read(size);
  if (is_nested_deeper(text_of(text), deepest)) fail("damaged safetensors header: it is nested too deep");
  nlohmann::json header = nlohmann::json::parse(text, nullptr, false);
  if (!header.is_object()) fail("damaged safetensors header: it is not a JSON object");
  return header;
}

Shape sizes_in(const nlohmann::json& entry, const std::string& key, const std::string& name) {
  const auto list = entry.find(key);
  const auto is_size = [](const nlohmann::json& item) { return item.is_number_unsigned(); };
  if (list == entry.end() || !list->is_array() || !std::ranges::all_of(*list, is_size))
    fail("damaged safetensors header: the {} of '{}' is not a list of sizes", key, name);
  if (list->size() > max_axes) fail("'{}' has {} axes, and the limit is {}", name, list->size(), max_axes);
  return list->get<Shape>();
}

}  // namespace

void visit_safetensors(Input input, const ContainerVisitor& visit) {
  const nlohmann::json header = read_safetensors_header(input);
  const auto file = std::make_shared<const RandomAccess>(input.take_random_access());
  for (const auto& item : header.items()) {
    const std::string& name = item.key();
    const nlohmann::json& fields = item.value();
    if (name == "__metadata__") continue;
    if (!fields.contains("dtype") || !fields["dtype"].is_string())
      fail("damaged safetensors header: '{}' has no dtype", name);
    const std::string type = fields["dtype"];
    const ContainedArray entry{name, sizes_in(fields, "shape", name), value_named(safetensors_types, type)};
    const Shape offsets = sizes_in(fields, "data_offsets", name);
    const bool has_right_size =
        offsets.size() == 2 && offsets[0] <= offsets[1] &&
        (!entry.dtype || offsets[1] - offsets[0] == checked_product(element_count(entry.shape), size_of(*entry.dtype)));
    if (!has_right_size) fail("damaged safetensors header: the bytes of '{}' do not match its shape", name);
    if (offsets[1] > file->size()) fail("the file is cut short: '{}' ends past its end", name);
    visit(entry, [&] {
      if (!entry.dtype) fail("arrays of {} are not supported", type);
      return Array::in_file(*entry.dtype, entry.shape, file, offsets[0]);
    });
  }
}

Bytes safetensors_preamble(const std::string& name, DType dtype, const Shape& shape) {
  if (name == "__metadata__") fail("safetensors keeps the name {} for itself", name);
  nlohmann::json header;
  header[name] = {{"dtype", name_in(safetensors_types, dtype)},
                  {"shape", shape},
                  {"data_offsets", {0, element_count(shape) * size_of(dtype)}}};
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize(round_up(text.size(), 8), ' ');  // So that the elements are aligned.
  Bytes preamble;
  append_integer<std::uint64_t>(preamble, text.size(), std::endian::little);
  append(preamble, text);
  return preamble;
}

}  // namespace gpuc

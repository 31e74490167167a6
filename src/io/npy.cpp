#include "io/npy.hpp"

#include <algorithm>
#include <array>

#include "array/transpose.hpp"
#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "io/byte_order.hpp"

namespace gpuc {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

constexpr std::array<Named<DType>, 12> type_codes{{{"b1", DType::Bool},
                                                   {"u1", DType::U8},
                                                   {"i1", DType::I8},
                                                   {"u2", DType::U16},
                                                   {"i2", DType::I16},
                                                   {"u4", DType::U32},
                                                   {"i4", DType::I32},
                                                   {"u8", DType::U64},
                                                   {"i8", DType::I64},
                                                   {"f2", DType::F16},
                                                   {"f4", DType::F32},
                                                   {"f8", DType::F64}}};

constexpr std::array<Named<std::string_view>, 8> refused_kinds{{{"O", "object"},
                                                                {"c", "complex"},
                                                                {"V", "structured"},
                                                                {"S", "string"},
                                                                {"U", "string"},
                                                                {"M", "date"},
                                                                {"m", "time-span"},
                                                                {"f", "long double"}}};

// The header is a Python dictionary. This returns all that follows a key's colon.
std::string_view after_key(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t at = header.find(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    const std::string_view rest = trim(header.substr(at + key.size() + 2));
    if (rest.starts_with(':')) return trim(rest.substr(1));
  }
  fail("damaged .npy header: it has no '{}'", key);
}

std::string_view enclosed(std::string_view text, char open, char close) {
  const std::size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == std::string_view::npos)
    fail("damaged .npy header: expected {}...{}", open, close);
  return text.substr(1, end - 1);
}

void parse_type(std::string_view text, NpyHeader& header) {
  if (text.starts_with('[')) fail("structured arrays are not supported; save one field as a plain array");
  const char quote = text.starts_with('"') ? '"' : '\'';
  std::string_view code = enclosed(text, quote, quote);
  if (code.find_first_of("<>|=") == 0) {
    header.foreign_endian = code[0] == (native_order == '<' ? '>' : '<');
    code.remove_prefix(1);
  }
  const std::optional<DType> dtype = value_named(type_codes, code);
  if (!dtype)
    fail("{} arrays ('{}') are not supported", value_named(refused_kinds, code.substr(0, 1)).value_or("such"), code);
  header.dtype = *dtype;
}

Shape parse_shape(std::string_view text) {
  std::vector<std::string_view> fields = split(enclosed(text, '(', ')'), ',');
  if (trim(fields.back()).empty()) fields.pop_back();
  if (fields.size() > max_axes) fail("the array has {} axes, and the limit is {}", fields.size(), max_axes);
  Shape shape;
  for (std::string_view field : fields) {
    field = trim(field);
    if (field.ends_with('L')) field.remove_suffix(1);  // Python 2 wrote long integers so.
    const std::optional<std::uint64_t> length = parse_count(field);
    if (!length) fail("damaged .npy header: '{}' is not a size", field);
    shape.push_back(*length);
  }
  return shape;
}

}  // namespace

NpyHeader read_npy_header(Input& input) {
  return with_context(input.name(), [&] {
    const ByteView start = input.peek(npy_magic.size());
    if (start.empty()) fail("the file is empty");
    if (starts_with(start, "PK")) fail("this is a zip archive, such as .npz");
    if (text_of(start) != npy_magic) fail("not a NumPy .npy file");
    const std::uint8_t version = input.read(npy_magic.size() + 2)[npy_magic.size()];
    if (version < 1 || version > 3) fail(".npy version {} is not supported", version);
    Bytes length = input.read(version == 1 ? 2 : 4);
    length.resize(4);
    const auto size = ByteReader(length, std::endian::little).read<std::uint32_t>();
    if (size > max_npy_header_bytes)
      fail("its header claims {} bytes, and the limit is {}", size, format_size(max_npy_header_bytes));

    const Bytes text = input.read(size);
    NpyHeader header;
    parse_type(after_key(text_of(text), "descr"), header);
    header.shape = parse_shape(after_key(text_of(text), "shape"));
    const std::string_view order = after_key(text_of(text), "fortran_order");
    header.fortran_order = order.starts_with("True");
    if (!header.fortran_order && !order.starts_with("False"))
      fail("damaged .npy header: fortran_order is not True or False");
    return header;
  });
}

Array read_npy_data(Input& input, const NpyHeader& header) {
  return with_context(input.name(), [&] {
    const std::size_t width = size_of(header.dtype);
    Array array(header.dtype, header.shape, input.take(checked_product(element_count(header.shape), width)));
    if (header.foreign_endian) reverse_byte_order(array.bytes(), width);
    if (!header.fortran_order || header.shape.size() < 2) return array;
    array.reshape({header.shape.rbegin(), header.shape.rend()});
    return reverse_axes(array);
  });
}

Array open_npy_data(Input& input, const NpyHeader& header) {
  if (header.fortran_order) return read_npy_data(input, header);
  const std::size_t width = size_of(header.dtype);
  const std::size_t size = checked_product(element_count(header.shape), width);
  const auto file = std::make_shared<const RandomAccess>(input.take_random_access(size));
  Array stored = Array::in_file(header.dtype, header.shape, file);
  if (!header.foreign_endian) return stored;
  return Array::deferred(header.dtype, header.shape, [stored, width](std::size_t first, MutableBytes into) {
    stored.read(first, into);
    reverse_byte_order(into, width);
  });
}

Bytes npy_preamble(DType dtype, const Shape& shape) {
  std::vector<std::string> lengths;
  for (const std::size_t length : shape) lengths.push_back(std::to_string(length));
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                       size_of(dtype) == 1 ? '|' : native_order, name_in(type_codes, dtype),
                                       join(lengths, ", "), shape.size() == 1 ? "," : "");
  constexpr std::size_t preamble = npy_magic.size() + 4;
  constexpr std::size_t alignment = 64;
  dictionary.resize(round_up(preamble + dictionary.size() + 1, alignment) - preamble, ' ');
  dictionary.back() = '\n';

  Bytes header = to_bytes(bytes_of(npy_magic));
  append_integer<std::uint16_t>(header, 1, std::endian::little);
  append_integer(header, narrow<std::uint16_t>(dictionary.size()), std::endian::little);
  append(header, dictionary);
  return header;
}

}  // namespace gpuc

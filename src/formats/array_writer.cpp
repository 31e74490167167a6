#include "formats/array_writer.hpp"

#include <charconv>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "formats/element.hpp"
#include "formats/npy.hpp"
#include "formats/transpose.hpp"

namespace gpuc {
namespace {

template <class Element>
std::string format_run(ByteView bytes, std::size_t begin, std::size_t end, std::size_t columns, char separator) {
  const std::span<const Element> elements = view_as<Element>(bytes);
  std::string text;
  for (std::size_t i = begin; i < end; ++i) {
    std::array<char, 32> digits{};
    auto number = number_of(elements[i]);
    // A NaN's sign is noise, and not every reader accepts "-nan".
    if constexpr (std::floating_point<decltype(number)>) number = std::isnan(number) ? std::abs(number) : number;
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    text += (i + 1) % columns == 0 ? '\n' : separator;
  }
  return text;
}

void write_text(Output& output, const Array& array, std::size_t columns, char separator) {
  constexpr std::size_t run = 1 << 16;
  const auto format = with_element(array.dtype(), []<class Element>(Element) { return &format_run<Element>; });
  const std::size_t count = element_count(array.shape());
  std::vector<std::string> texts(available_threads());
  for (std::size_t first = 0; first < count; first += run * texts.size()) {
    parallel_ranges(std::min(run * texts.size(), count - first), run, texts.size(),
                    [&](std::size_t begin, std::size_t end) {
                      texts[begin / run] = format(array.bytes(), first + begin, first + end, columns, separator);
                    });
    for (std::string& text : texts) output.write(std::exchange(text, {}));
  }
}

}  // namespace

void require_writable(ArrayFormat format, const Shape& shape, const std::string& name) {
  if (format != ArrayFormat::Npy && shape.size() > 2) {
    fail("{}: text holds at most two axes, and the result is {}; write .npy instead", name, format_shape(shape));
  }
}

void write_array(Output& output, const Array& array, ArrayFormat format) {
  const Shape& shape = array.shape();
  require_writable(format, shape, output.name());
  const std::size_t columns = shape.size() == 2 ? shape[1] : 1;
  if (format == ArrayFormat::Npy) {
    output.write(npy_preamble(array.dtype(), shape));
    output.write(array.bytes());
  } else if (format == ArrayFormat::MatrixMarket) {
    output.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                             is_float(array.dtype()) ? "real" : "integer", shape.empty() ? 1 : shape[0], columns));
    write_text(output, reverse_axes(array), 1, ' ');
  } else {
    write_text(output, array, columns, format == ArrayFormat::Csv ? ',' : format == ArrayFormat::Tsv ? '\t' : ' ');
  }
}

}  // namespace gpuc

#include "formats/array_writer.hpp"

#include <charconv>
#include <cmath>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "formats/npy.hpp"

namespace gpuc {
namespace {

void write_text(Output& output, const Array& array, char separator) {
  const std::size_t columns = array.shape().size() == 2 ? array.shape()[1] : 1;
  std::string text;
  std::size_t column = 0;
  for (const float value : array.values<float>()) {
    std::array<char, 32> digits{};
    // A NaN's sign is noise, and not every reader accepts "-nan".
    const auto written = std::to_chars(digits.begin(), digits.end(), std::isnan(value) ? std::abs(value) : value);
    text.append(digits.begin(), written.ptr);
    text += ++column % columns == 0 ? '\n' : separator;
    if (text.size() < 64 * kibibyte) continue;
    output.write(text);
    text.clear();
  }
  output.write(text);
}

}  // namespace

void require_writable(ArrayFormat format, const Shape& shape, const std::string& name) {
  if (format != ArrayFormat::Npy && shape.size() > 2) {
    fail("{}: text holds at most two axes, and the result is {}; write .npy instead", name, format_shape(shape));
  }
}

void write_array(Output& output, const Array& array, ArrayFormat format) {
  require_writable(format, array.shape(), output.name());
  if (format == ArrayFormat::Npy) {
    output.write(npy_preamble(array.dtype(), array.shape()));
    output.write(array.bytes());
    return;
  }
  write_text(output, array, format == ArrayFormat::Csv ? ',' : format == ArrayFormat::Tsv ? '\t' : ' ');
}

}  // namespace gpuc

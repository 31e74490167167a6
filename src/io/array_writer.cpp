#include "io/array_writer.hpp"

#include <charconv>

#include "array/element.hpp"
#include "array/transpose.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/container.hpp"
#include "io/npy.hpp"

namespace gpuc {
namespace {

// How elements are set out as text. `column` is that of the first.
struct Rows {
  std::size_t columns;
  std::size_t column;
  char separator;
};

template <class Element>
std::string format_run(ByteView bytes, std::size_t begin, std::size_t end, const Rows& rows) {
  const std::span<const Element> elements = view_as<Element>(bytes);
  std::string text;
  for (std::size_t i = begin; i < end; ++i) {
    std::array<char, 32> digits{};
    auto number = number_of(elements[i]);
    // A NaN's sign is noise, and not every reader accepts "-nan".
    if constexpr (std::floating_point<decltype(number)>) number = std::isnan(number) ? std::abs(number) : number;
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    text += (rows.column + i + 1) % rows.columns == 0 ? '\n' : rows.separator;
  }
  return text;
}

void write_text(Output& output, DType dtype, ByteView elements, const Rows& rows) {
  constexpr std::size_t run = 1 << 16;
  const auto format = with_element(dtype, []<class Element>(Element) { return &format_run<Element>; });
  const std::size_t count = elements.size() / size_of(dtype);
  std::vector<std::string> texts(available_threads());
  for (std::size_t first = 0; first < count; first += run * texts.size()) {
    parallel_ranges(std::min(run * texts.size(), count - first), run, texts.size(),
                    [&](std::size_t begin, std::size_t end) {
                      texts[begin / run] = format(elements, first + begin, first + end, rows);
                    });
    for (std::string& text : texts) output.write(std::exchange(text, {}));
  }
}

}  // namespace

void require_writable(ArrayFormat format, const Shape& shape, const std::string& name) {
  if (is_text(format) && shape.size() > 2) {
    fail("{}: text holds at most two axes, and the result is {}; write .npy instead", name, format_shape(shape));
  }
}

ArrayWriter::ArrayWriter(Output& output, ArrayFormat format, DType dtype, Shape shape, const ArrayLabels& labels)
    : output_(output), format_(format), dtype_(dtype), shape_(std::move(shape)) {
  require_writable(format, shape_, output.name());
  const std::span<const std::string_view> headings = labels.headings;
  if (format == ArrayFormat::Npy) {
    output.write(npy_preamble(dtype, shape_));
  } else if (format == ArrayFormat::Safetensors) {
    output.write(safetensors_preamble(labels.name, dtype, shape_));
  } else if (format == ArrayFormat::Npz) {
    constexpr std::int64_t earliest_in_zip = 315619200;  // 2 January 1980, so that it is 1980 in any time zone.
    const Bytes preamble = npy_preamble(dtype, shape_);
    const std::size_t size = element_count(shape_) * size_of(dtype);
    archive_ = std::make_unique<ArchiveWriter>(output, ArchiveWriter::Format::Zip);
    archive_->begin({.name = labels.name + ".npy", .modified = earliest_in_zip}, preamble.size() + size);
    archive_->append(preamble);
    if (size == 0) archive_->finish();
  } else if (format == ArrayFormat::MatrixMarket) {
    output.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", is_float(dtype) ? "real" : "integer",
                             shape_.empty() ? 1 : shape_[0], shape_.size() == 2 ? shape_[1] : 1));
    held_.emplace(dtype, shape_);
  } else if (format != ArrayFormat::Text && !headings.empty()) {
    output.write(join({headings.begin(), headings.end()}, std::string(1, separator_of(format))) + '\n');
  }
}

void ArrayWriter::append(ByteView elements) {
  const std::size_t before = std::exchange(written_, written_ + elements.size());
  if (archive_ && !elements.empty()) {
    archive_->append(elements);
    if (written_ == element_count(shape_) * size_of(dtype_)) archive_->finish();
    return;
  }
  if (!is_text(format_)) return output_.write(elements);
  if (!held_) {
    const Rows rows{shape_.size() == 2 ? shape_[1] : 1, before / size_of(dtype_), separator_of(format_)};
    return write_text(output_, dtype_, elements, rows);
  }
  std::ranges::copy(elements, held_->bytes().subspan(before).begin());
  if (written_ == held_->bytes().size()) write_text(output_, dtype_, reverse_axes(*held_).bytes(), {1, 0, ' '});
}

}  // namespace gpuc

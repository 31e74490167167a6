#include "io/cube.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view line) {
  Words words;
  for (line = trim(line.substr(0, line.find('#'))); !line.empty(); line = trim(line.substr(words.back().size()))) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
  }
  return words;
}

std::vector<float> numbers_of(std::span<const std::string_view> words, std::size_t count) {
  std::vector<float> numbers;
  for (const std::string_view word : words) {
    const std::optional<double> value = parse_number(word);
    if (!value)
      fail("'{}' is not a number{}", word,
           word.find(',') == std::string_view::npos ? "" : "; use decimal points, and spaces between");
    if (!(std::abs(*value) <= std::numeric_limits<float>::max())) fail("'{}' is not a finite number", word);
    numbers.push_back(static_cast<float>(*value));
  }
  if (numbers.size() != count) fail("expected {} numbers, found {}", count, numbers.size());
  return numbers;
}

// Resolve's video range has black at 64 and white at 940, of 1023.
void to_full_range(std::span<float> values) {
  for (float& value : values) value = static_cast<float>((value * 1023.0 - 64) / (940 - 64));
}

class Parser {
 public:
  void take(const Words& words) {
    const std::string key = lower_case(words[0]);
    const std::span rest = std::span(words).subspan(1);
    const bool is_keyword = key[0] >= 'a' && key[0] <= 'z' && !parse_number(key);
    if (!is_keyword) return take_row(words);
    if (key == "lut_1d_size") return set_size(cube_.curves, rest, max_curve_points);
    if (key == "lut_3d_size") return set_size(cube_.lattice, rest, max_lattice_side);
    if (key == "lut_1d_input_range") return set_range(cube_.curves, rest);
    if (key == "lut_3d_input_range") return set_range(cube_.lattice, rest);
    if (key == "lut_in_video_range") takes_video_range_ = true;
    if (key == "lut_out_video_range") gives_video_range_ = true;
    if (key == "domain_min") domain_min_ = numbers_of(rest, 3);
    if (key == "domain_max") domain_max_ = numbers_of(rest, 3);
    // Tools add keywords of their own to the header, but nothing belongs among the rows.
    if (rows_ > 0 && rows_ < expected_rows()) numbers_of(words, 3);
  }

  Cube finish() {
    if (expected_rows() == 0) fail("not a .cube file: it has no LUT_3D_SIZE or LUT_1D_SIZE");
    if (rows_ < expected_rows()) fail("the table is short: expected {} rows, found {}", expected_rows(), rows_);
    Cube::Table& first = cube_.curves.size > 0 ? cube_.curves : cube_.lattice;
    std::ranges::copy(domain_min_, first.low.begin());
    std::ranges::copy(domain_max_, first.high.begin());
    for (const Cube::Table* table : {&cube_.curves, &cube_.lattice}) {
      if (!std::ranges::equal(table->low, table->high, std::less()))
        fail("the domain's minimum is not below its maximum");
    }
    if (takes_video_range_) {
      to_full_range(first.low);
      to_full_range(first.high);
    }
    if (gives_video_range_) to_full_range((cube_.lattice.size > 0 ? cube_.lattice : cube_.curves).values);
    return std::move(cube_);
  }

 private:
  std::size_t expected_rows() const {
    return cube_.curves.size + cube_.lattice.size * cube_.lattice.size * cube_.lattice.size;
  }

  void take_row(const Words& words) {
    if (expected_rows() == 0) fail("expected LUT_3D_SIZE or LUT_1D_SIZE before the first row");
    if (rows_ == expected_rows()) fail("the table is long: expected {} rows", expected_rows());
    std::vector<float>& values = (rows_++ < cube_.curves.size ? cube_.curves : cube_.lattice).values;
    for (const float value : numbers_of(words, 3)) values.push_back(value);
  }

  void set_size(Cube::Table& table, std::span<const std::string_view> words, std::size_t most) const {
    if (rows_ > 0) fail("a size must come before the first row");
    table.size = words.size() == 1 ? parse_count(words[0]).value_or(0) : 0;
    if (table.size < 2 || table.size > most) fail("expected a size from 2 to {}", most);
  }

  static void set_range(Cube::Table& table, std::span<const std::string_view> words) {
    const std::vector<float> range = numbers_of(words, 2);
    table.low.fill(range[0]);
    table.high.fill(range[1]);
  }

  Cube cube_;
  std::vector<float> domain_min_;
  std::vector<float> domain_max_;
  bool takes_video_range_ = false;
  bool gives_video_range_ = false;
  std::size_t rows_ = 0;
};

}  // namespace

Cube parse_cube(std::string_view text, const std::string& name) {
  const std::string plain = normalise_text(text);
  Parser parser;
  std::size_t number = 0;
  std::size_t last_used = 1;
  try {
    for (const std::string_view line : split(plain, '\n')) {
      ++number;
      const Words words = words_of(line);
      if (words.empty()) continue;
      last_used = number;
      parser.take(words);
    }
    return parser.finish();
  } catch (const Error& error) {
    fail("{}:{}: {}", name, last_used, error.what());
  }
}

std::string format_cube(const Cube::Table& lattice) {
  std::string text = fmt::format("TITLE \"gpuc\"\nLUT_3D_SIZE {}\n", lattice.size);
  for (std::size_t i = 0; i < lattice.values.size(); i += 3) {
    text += fmt::format("{:.6f} {:.6f} {:.6f}\n", lattice.values[i], lattice.values[i + 1], lattice.values[i + 2]);
  }
  return text;
}

}  // namespace gpuc

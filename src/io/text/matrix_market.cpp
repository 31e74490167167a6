#include "io/text/matrix_market.hpp"

#include <algorithm>
#include <cmath>

#include "array/convert.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "io/text/rows.hpp"

namespace gpuc::text {
namespace {

enum class Storage { Array, Coordinate };
enum class Field { Real, Integer, Pattern };
enum class Symmetry { General, Symmetric, Skew };

constexpr std::array<Named<Storage>, 2> storages{{{"array", Storage::Array}, {"coordinate", Storage::Coordinate}}};
constexpr std::array<Named<Field>, 5> fields{{{"real", Field::Real},
                                              {"double", Field::Real},
                                              {"integer", Field::Integer},
                                              {"unsigned-integer", Field::Integer},
                                              {"pattern", Field::Pattern}}};
constexpr std::array<Named<Symmetry>, 4> symmetries{{{"general", Symmetry::General},
                                                     {"symmetric", Symmetry::Symmetric},
                                                     {"hermitian", Symmetry::Symmetric},
                                                     {"skew-symmetric", Symmetry::Skew}}};

struct Header {
  Storage storage;
  Field field;
  Symmetry symmetry;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t entries = 0;
  std::string_view body = {};
};

Header parse_banner(const File& file) {
  const std::string_view text = trim(file.text);
  const std::string_view banner = text.substr(0, text.find('\n'));
  const std::vector<Cell> words = cells_of(banner, blanks);
  if (!is_comment(banner) || words.size() != 5 || lower_case(words[1].text) != "matrix") {
    file.fail_at(banner, "expected a banner such as '%%MatrixMarket matrix coordinate real general'");
  }
  const auto word = [&](std::size_t index, const auto& table) {
    if (const auto value = value_named(table, lower_case(words[index].text))) return *value;
    file.fail_at(banner,
                 fmt::format("{} matrices are not supported, only {}", words[index].text, join(names_in(table), ", ")));
  };
  return {word(2, storages), word(3, fields), word(4, symmetries)};
}

Header parse_header(const File& file) {
  Header header = parse_banner(file);
  const bool sparse = header.storage == Storage::Coordinate;
  header.body = file.text;
  const std::optional<std::string_view> line = next_line(header.body);
  if (!line) fail("{}: the file is cut short: it has no line of sizes", file.name);
  const std::vector<Cell> cells = cells_of(*line, blanks);
  const auto size = [&](std::size_t index) {
    if (const auto count = cells.size() == (sparse ? 3 : 2) ? parse_count(cells[index].text) : std::nullopt)
      return *count;
    file.fail_at(
        *line, sparse ? "expected the counts of rows, columns and entries" : "expected the counts of rows and columns");
  };
  header.rows = size(0);
  header.columns = size(1);
  header.entries = sparse ? size(2) : checked_product(header.rows, header.columns);
  if (header.symmetry == Symmetry::General) return header;
  if (header.rows != header.columns) file.fail_at(*line, "a symmetric matrix must be square");
  if (!sparse)
    header.entries = (header.entries - header.rows) / 2 + (header.symmetry == Symmetry::Skew ? 0 : header.rows);
  return header;
}

std::string_view line_of_entry(const Header& header, std::size_t index) {
  std::string_view rest = header.body;
  for (; index > 0; --index) next_line(rest);
  return next_line(rest).value_or(rest);
}

// Returns false on overflow.
bool accumulate(double& sum, double value, bool negate) {
  sum += negate ? -value : value;
  return true;
}

bool accumulate(std::int64_t& sum, std::int64_t value, bool negate) {
  return !(negate ? __builtin_sub_overflow(sum, value, &sum) : __builtin_add_overflow(sum, value, &sum));
}

template <class Number>
Array fill(const File& file, const Header& header, const Array& table) {
  Array matrix(table.dtype(), {header.rows, header.columns});
  const std::span<Number> values = matrix.values<Number>();
  std::ranges::fill(values, 0);
  std::size_t entry = 0;
  const auto add = [&](std::size_t row, std::size_t column, Number value) {
    const bool mirrored = header.symmetry != Symmetry::General && row != column;
    if (!accumulate(values[row * header.columns + column], value, false) ||
        (mirrored && !accumulate(values[column * header.columns + row], value, header.symmetry == Symmetry::Skew))) {
      file.fail_at(line_of_entry(header, entry), "the entry overflows i64");
    }
    ++entry;
  };
  const auto index = [&](Number number, std::size_t limit, std::string_view axis) {
    const auto real = static_cast<double>(number);
    if (real >= 1 && real <= static_cast<double>(limit) && real == std::trunc(real))
      return static_cast<std::size_t>(real) - 1;
    file.fail_at(line_of_entry(header, entry), fmt::format("expected a {} from 1 to {}, not {}", axis, limit, number));
  };

  const std::span<const Number> given = table.values<Number>();
  for (std::size_t column = 0; header.storage == Storage::Array && entry < header.entries; ++column) {
    const std::size_t top =
        header.symmetry == Symmetry::General ? 0 : column + (header.symmetry == Symmetry::Skew ? 1 : 0);
    for (std::size_t row = top; row < header.rows; ++row) add(row, column, given[entry]);
  }
  while (entry < header.entries) {
    const std::span<const Number> cells = given.subspan(entry * table.shape()[1]);
    const std::size_t row = index(cells[0], header.rows, "row");
    add(row, index(cells[1], header.columns, "column"), header.field == Field::Pattern ? 1 : cells[2]);
  }
  return matrix;
}

}  // namespace

bool is_matrix_market(std::string_view text) {
  // Even out of place: as delimited text, the file would silently be another matrix.
  return lower_case(text.substr(0, kibibyte)).find("%matrixmarket") != std::string::npos;
}

Array parse_matrix_market(const File& file) {
  const Header header = parse_header(file);
  const std::size_t columns = header.storage == Storage::Array ? 1 : header.field == Field::Pattern ? 2 : 3;
  const bool integers = header.field == Field::Integer;
  const DType dtype = integers ? DType::I64 : DType::F64;
  // parse_rows() gives large whole numbers an integer type, but here the banner decides.
  const Array table = convert(parse_rows(file, {.body = header.body, .columns = columns}, dtype).matrix, dtype);
  if (const std::size_t found = table.shape()[0]; found != header.entries) {
    file.fail_at(line_of_entry(header, std::min(found, header.entries)),
                 fmt::format("expected {} entries, found {}", header.entries, found));
  }
  return integers ? fill<std::int64_t>(file, header, table) : fill<double>(file, header, table);
}

}  // namespace gpuc::text

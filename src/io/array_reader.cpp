#include "io/array_reader.hpp"

#include <algorithm>
#include <numeric>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "io/npy.hpp"
#include "io/text/columns.hpp"
#include "io/text/layout.hpp"
#include "io/text/matrix_market.hpp"
#include "io/text/totals.hpp"

namespace gpuc {
namespace {

// Formats that are often mistaken for tables, by their signatures, with what to tell the user.
constexpr std::array<Named<std::string_view>, 10> other_formats{
    {{"PK\x03\x04", "a zip archive, such as .xlsx; unzip it, or save it as CSV"},
     {"\x1f\x8b", "compressed with gzip; pipe it through zcat"},
     {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat"},
     {"\xfd\x37zXZ", "compressed with xz; pipe it through xzcat"},
     {"BZh9", "compressed with bzip2; pipe it through bzcat"},
     {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
     {"\x89HDF", "an HDF5 file; save the array as .npy"},
     {"MATLAB 5.0 MAT", "a MATLAB file; save the array as .npy or CSV"},
     {"SQLite format 3", "a database, such as a GeoPackage; convert a raster in it with gdal_translate"},
     {"PAR1\x15", "a Parquet file; save it as .npy or CSV"}}};

// Most files can be parsed where they lie: ASCII, in lines that end with a line feed.
bool is_plain(ByteView bytes) {
  // `byte - 1` sets the top bit for NUL too. With no branch in it, the loop is vectorised.
  const auto merge_top_bits = [](std::uint8_t found, std::uint8_t byte) {
    return static_cast<std::uint8_t>(found | byte | (byte - 1));
  };
  if (std::accumulate(bytes.begin(), bytes.end(), std::uint8_t{0}, merge_top_bits) >= 0x80) return false;
  const std::string_view text = text_of(bytes);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n")) return false;
  }
  return true;
}

ParsedArray parse_text(const text::File& file, const text::TableOptions& options,
                       const std::optional<std::string>& columns) {
  std::vector<std::string> warnings;
  // Any matrix has a band 1, which is all of it.
  const bool is_band = columns == "1" && !text::has_heading(file, "1", options);
  if (columns && !is_band) return {text::parse_named_columns(file, *columns, options, warnings), warnings};
  if (text::is_matrix_market(file.text)) return {text::parse_matrix_market(file)};
  const text::Layout layout = text::detect_layout(file, options, warnings);
  auto [matrix, rounded] = text::parse_rows(file, layout, options.type);
  if (!rounded.empty()) {
    warnings.push_back(fmt::format("{}: rounded {} to f64, as no integer type holds every cell of the table",
                                   file.place_of(rounded), rounded));
  }
  if (layout.labels > 0) text::drop_total_row(file, layout.body, layout.separator, matrix, warnings);
  const text::TableFacts facts{.names = layout.names,
                               .preamble = {file.text.begin(), layout.body.begin()},
                               .separator = layout.separator,
                               .has_labels = layout.labels > 0,
                               .has_comments = layout.body.find('#') != std::string_view::npos ||
                                               layout.body.find('%') != std::string_view::npos,
                               .has_rounded_integers = !rounded.empty()};
  return {std::move(matrix), std::move(warnings), facts};
}

}  // namespace

ParsedArray read_array(Input& input, const text::TableOptions& options, const std::optional<std::string>& columns) {
  if (looks_like_npy(input)) return {read_npy(input)};
  return with_context(input.name(), [&] {
    const HostBuffer content = input.take_rest();
    const std::string_view text = text_of(content.bytes());
    if (text.empty()) fail("the file is empty");
    if (npy_magic.starts_with(text)) fail("the file is cut short");
    for (const auto& [magic, what] : other_formats) {
      if (text.starts_with(magic)) fail("this is {}", what);
    }
    if (is_plain(content.bytes())) return parse_text({input.name(), text}, options, columns);
    const std::string normal = normalise_text(text);
    if (normal.find('\0') != std::string::npos) fail("this is neither a .npy file nor text");
    return parse_text({input.name(), normal}, options, columns);
  });
}

}  // namespace gpuc

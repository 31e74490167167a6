#pragma once

#include "array/views.hpp"
#include "calc/integers.hpp"
#include "io/colour_map.hpp"
#include "runtime/array_output.hpp"

namespace gpuc::calc {

/// A no-data value as the user wrote it.
struct NoData {
  double value = 0;
  std::optional<Integer> long_integer = {};  ///< If it is an integer of 64 bits that `value` rounds.
};

inline bool is_long_integer(DType dtype) { return dtype == DType::I64 || dtype == DType::U64; }

/// Nothing unless the text is a number.
std::optional<NoData> parse_no_data(std::string_view text);

struct Source {
  std::string path;  ///< A file, a buffer or a pattern. Unless there is a `part`, it may end with one.
  std::optional<std::string> part = {};
  std::optional<NoData> nodata = {};
  std::size_t position = 0;  ///< Rises in the order in which they were given.
};

/// An end of a range: a value, or a percentile of the result.
struct RangeEnd {
  double number = 0;
  bool is_percent = false;
};

/// One calculation, from the command line or from JSON.
struct Request {  // NOLINT(clang-analyzer-optin.performance.Padding): there is one at a time.
  std::string expression;
  std::map<std::string, Source> sources;
  std::map<std::string, std::string> definitions;
  std::optional<CellWindow> window;
  std::optional<std::array<std::size_t, 2>> size;  ///< The width and height that the window is resampled to.
  std::optional<DType> dtype;
  std::optional<NoData> nodata;
  std::optional<NoData> result_nodata;
  std::optional<std::string> output;
  std::optional<DataFormat> format;
  gdal::TiffPacking packing;
  bool stats = false;
  std::optional<std::string> zones;
  std::vector<double> percentiles;
  std::optional<std::size_t> top;
  std::optional<std::size_t> bins;
  std::optional<ColourMap> colour_map;
  std::optional<std::array<RangeEnd, 2>> range;
  InputOptions reading;
  bool force = false;
  bool bench = false;

  /// Whether it asks for figures, which go to stdout.
  bool has_report() const { return stats || zones || bins || !percentiles.empty() || bench; }

  /// Adds NAME=VALUE, where that is a number, FILE or FILE:PART.
  void bind(const std::string& name, const std::string& value);

  /// Sets an option from its text on the command line.
  void set(std::string_view option, const std::string& text);
};

}  // namespace gpuc::calc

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

/// Nothing unless the text is a number.
std::optional<NoData> parse_no_data(std::string_view text);

struct Source {
  std::string path;
  std::optional<std::size_t> band = {};
  std::optional<NoData> nodata = {};
  std::size_t position = 0;  ///< Rises in the order in which they were given.
};

/// One calculation, from the command line or from JSON.
struct Request {
  std::string expression;
  std::map<std::string, Source> sources;
  std::map<std::string, std::string> definitions;
  std::optional<CellWindow> window;
  std::optional<DType> dtype;
  std::optional<NoData> nodata;
  std::optional<NoData> result_nodata;
  std::optional<std::string> output;
  std::optional<DataFormat> format;
  bool stats = false;
  std::optional<std::size_t> bins;
  std::optional<ColourMap> colour_map;
  std::optional<std::array<double, 2>> range;
  InputOptions reading;
  bool force = false;
  bool bench = false;

  /// Adds NAME=VALUE, where that is a number, FILE or FILE:BAND.
  void bind(const std::string& name, const std::string& value);

  /// Sets an option from its text on the command line.
  void set(std::string_view option, const std::string& text);
};

}  // namespace gpuc::calc

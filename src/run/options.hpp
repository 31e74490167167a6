#pragma once

#include "runtime/array_output.hpp"

namespace gpuc {

/// One name of the kernel's, and the files that go with it.
struct KernelFile {
  std::string name;
  std::optional<std::string> input = {};
  std::optional<std::string> output = {};
  std::optional<std::string> expected = {};
  std::optional<DType> dtype = {};  ///< Of the output.
  std::optional<Shape> shape = {};
};

struct RunOptions {
  std::vector<std::string> kernels;
  std::vector<KernelFile> files;  ///< In the order of the command line.
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<Define> defines;
  std::optional<Extent> grid;
  std::optional<std::size_t> repeat;
  std::vector<std::array<std::string, 2>> swaps;
  std::optional<DataFormat> format;
  std::optional<double> tolerance;
  std::optional<std::string> spirv_file;
  InputOptions reading;
  bool own_nodata = false;
  bool force = false;
  bool watch = false;
  bool bench = false;
  bool debug = false;
};

}  // namespace gpuc

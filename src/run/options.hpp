#pragma once

#include "runtime/array_output.hpp"

namespace gpuc {

/// One name of the kernels', and the files that go with it.
struct KernelFile {
  std::string name;
  std::optional<std::string> input = {};
  std::optional<std::string> output = {};
  std::optional<std::string> expected = {};
  std::optional<DType> dtype = {};  ///< Of the output, or of the temporary.
  std::optional<Shape> shape = {};
  bool is_temporary = false;  ///< It has no file, and stays on the device.

  bool is_result() const { return output || expected; }
};

/// The values to try for one macro or constant.
struct Sweep {
  std::string name;
  std::vector<std::string> values;
};

/// One kernel of a chain, and the options that go with it.
struct PassOptions {
  std::string path;
  std::optional<ShaderSource::Language> language = {};
  std::string entry = {};
  std::vector<std::pair<std::string, std::string>> settings = {};
  std::vector<Define> defines = {};
  std::vector<Sweep> sweeps = {};
  std::optional<Extent> grid = {};
  std::optional<std::string> grid_from = {};
  std::optional<std::string> spirv_file = {};
};

/// run's command line; see gpuc-run(1).
struct RunOptions {
  std::vector<PassOptions> passes = {{}};  ///< The first has no path until a kernel is named.
  std::vector<KernelFile> files;           ///< In the order of the command line.
  std::vector<std::pair<std::string, Sampler>> samplers;
  std::optional<std::size_t> repeat;
  std::vector<std::array<std::string, 2>> swaps;
  std::optional<std::string> counter;
  std::optional<std::string> until;
  std::optional<DataFormat> format;
  std::optional<double> tolerance;
  InputOptions reading;
  bool own_nodata = false;
  bool force = false;
  bool watch = false;
  bool bench = false;
  bool debug = false;

  bool has_sweep() const {
    return std::ranges::any_of(passes, [](const PassOptions& pass) { return !pass.sweeps.empty(); });
  }

  /// Null if no option names a file or a temporary for it.
  const KernelFile* file_named(std::string_view name) const {
    const auto found = std::ranges::find(files, name, &KernelFile::name);
    return found == files.end() ? nullptr : &*found;
  }

  /// The names that --swap pairs with this one.
  std::vector<std::string> partners_of(std::string_view name) const {
    std::vector<std::string> partners;
    for (const auto& [first, second] : swaps) {
      if (first == name || second == name) partners.push_back(first == name ? second : first);
    }
    return partners;
  }
};

}  // namespace gpuc

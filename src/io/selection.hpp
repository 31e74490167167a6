#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/invocation.hpp"

// FILE:PART names an array of a container, some columns of a table, or some bands of a raster.

namespace gpuc {

struct SelectedPath {
  std::string file;
  std::optional<std::string> part = {};
};

/// For an input. A file whose name has a colon is taken whole, if it exists.
SelectedPath split_input(const std::string& path, const Invocation& call);

/// As split_input(), but `exists` says which files there are.
SelectedPath split_after_file(const std::string& path, const std::function<bool(const std::string&)>& exists);

/// For an output, where only the array of a .npz or .safetensors file can be named.
SelectedPath split_output(const std::string& path);

/// The files that a pattern with *, ? or [] matches, in the order of their bytes. Nothing if it is no pattern, or is
/// the name of a file. Throws if it matches none.
std::optional<std::vector<std::string>> expand_pattern(const std::string& pattern, const Invocation& call);

}  // namespace gpuc

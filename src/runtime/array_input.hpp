#pragma once

#include "base/names.hpp"
#include "io/array_file.hpp"
#include "runtime/job.hpp"

namespace gpuc {

/// What --align and --scale choose between.
enum class Alignment { Nearest, Bilinear, Ignore };
enum class ScaleUse { Apply, Stored };

constexpr std::array<Named<Alignment>, 3> alignments{
    {{"nearest", Alignment::Nearest}, {"bilinear", Alignment::Bilinear}, {"ignore", Alignment::Ignore}}};
constexpr std::array<Named<ScaleUse>, 2> scale_uses{{{"apply", ScaleUse::Apply}, {"stored", ScaleUse::Stored}}};
constexpr std::array<Named<bool>, 2> yes_or_no{{{"yes", true}, {"no", false}}};

/// Options that say how to read an ambiguous file. Where one is needed and was not given, the error names it.
struct InputOptions {
  text::TableOptions table;
  std::optional<ScaleUse> scale;
  std::optional<Alignment> alignment;
};

/// For TableOptions. Throws a usage error unless it is a number.
std::string parse_missing(const std::string& text);

/// An array, raster, picture or buffer that the user named.
struct ArrayInput : ArrayFile {
  std::string path;
  std::optional<double> nodata = {};  ///< The raster's own marker, unless the user gave another.
};

/// Unless the options name a part, the path may, as FILE:PART. The user is told of anything that was assumed about it.
ArrayInput open_array(const std::string& path, Job& job, ArrayFileOptions options);

/// The same for a file that is open already. `path` is as the user typed it.
ArrayInput open_array(Input input, const std::string& path, Job& job, const ArrayFileOptions& options);

/// Puts the georeferenced inputs on the grid of `first`, or else of the first of them, and decides what their scales
/// mean.
void reconcile(std::span<ArrayInput> inputs, const InputOptions& options, const ArrayInput* first = nullptr);

}  // namespace gpuc

#pragma once

#include <memory>
#include <set>
#include <vector>

#include "image/model_input.hpp"
#include "image/operation.hpp"
#include "image/sample_range.hpp"
#include "io/codecs/formats.hpp"
#include "io/metadata/edit.hpp"

namespace gpuc::image {

/// How the result is to be written.
struct OutputSettings {
  OutputSettings();
  std::vector<Parameter*> parameters();

  /// Throws if a flag asks for a depth or a channel count that the format cannot hold, or it cannot be written at all.
  void require_held_by(ImageFormat wanted, ErrorKind kind) const;
  /// Throws a usage error if a flag asks for what none of these formats does, such as lossless JPEG.
  void require_honoured_by(const std::set<ImageFormat>& formats) const;

  /// What was asked for, if the format can hold it. A preset's wishes give way where it cannot.
  std::optional<Depth> depth_for(ImageFormat wanted) const;
  std::optional<std::size_t> channels_for(ImageFormat wanted) const;
  bool has_palette_in(ImageFormat wanted) const { return wanted == ImageFormat::Png && colours.given(); }
  EncodeOptions encode_options(std::size_t threads) const;
  /// For .npy.
  ModelInput model_input() const { return {*layout, normalize.chosen(), *dtype}; }

  Setting<ImageFormat> format;
  Setting<Depth> depth;
  Setting<int> channels;
  Setting<Background> background;
  Setting<int> quality;
  Setting<Subsampling> subsampling;
  Setting<int> compression;
  Setting<bool> lossless;
  Setting<int> effort;
  Setting<bool> optimize;
  Setting<bool> progressive;
  Setting<int> colours;
  Setting<bool> no_dither;
  Setting<MetadataPolicy> metadata;
  Setting<bool> srgb;
  Setting<AxisOrder> layout;
  Setting<Normalisation> normalize;
  Setting<DType> dtype;
};

/// Everything that a preset can say: each operation with its parameters, and the output settings. It owns them.
/// Once they are set and prepared, any number of threads may plan with it.
struct Recipe {
  Recipe();

  /// The range and those of the operations, in the order in which they apply.
  std::vector<Parameter*> operation_parameters();
  std::vector<Parameter*> parameters();

  /// There must be one of that name.
  Parameter& parameter(std::string_view name);

  /// Adds a last operation, which scales the finished picture down for showing. Its settings cannot be copied after
  /// that.
  void shrink_to_fit(const Size& largest);

  /// Adds the work of all the operations.
  void plan(Plan& plan) const;

  /// The name of a parameter that is set and has no CPU path.
  std::optional<std::string> needs_vulkan() const;

  /// Sets whatever `other` has set. It copies no file that an operation has read.
  void copy_settings(Recipe& other);

  Setting<SampleRange> range;
  std::vector<std::unique_ptr<Operation>> operations;
  OutputSettings output;
};

}  // namespace gpuc::image

#pragma once

#include <memory>
#include <vector>

#include "formats/image/formats.hpp"
#include "formats/metadata/edit.hpp"
#include "image/operation.hpp"

namespace gpuc::image {

/// How the result is to be written.
struct OutputSettings {
  OutputSettings();
  std::vector<Parameter*> parameters();

  /// Throws if a depth or a channel count was asked for that the format cannot hold, or it cannot be written at all.
  void require_held_by(ImageFormat wanted, ErrorKind kind) const;
  EncodeOptions encode_options(std::size_t threads) const;

  Setting<ImageFormat> format;
  Setting<Depth> depth;
  Setting<int> channels;
  Setting<Triple> background;
  Setting<int> quality;
  Setting<Subsampling> subsampling;
  Setting<int> compression;
  Setting<bool> lossless;
  Setting<MetadataPolicy> metadata;
  Setting<bool> srgb;
};

/// Everything that a preset can say: each operation with its parameters, and the output settings.
struct Recipe {
  Recipe();

  /// Those of the operations, in the order in which they apply.
  std::vector<Parameter*> operation_parameters() const;
  std::vector<Parameter*> parameters();

  /// The name of a parameter that is set and has no CPU twin.
  std::optional<std::string> needs_vulkan() const;

  std::vector<std::unique_ptr<Operation>> operations;
  OutputSettings output;
};

}  // namespace gpuc::image

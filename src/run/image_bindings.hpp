#pragma once

#include "run/inputs.hpp"

namespace gpuc::kernel {

/// The command line matched with the images and samplers that a chain declares. Making one throws if they do not match,
/// and touches no device. What it was made from must outlive it.
class ImageBindings {
 public:
  /// One image, which all the passes that declare its name share.
  struct Bound {
    KernelFile file;
    TextureLayout layout;
    bool is_written = false;
    std::optional<AnnotatedArray> values = {};  ///< Nothing if it starts as zeros.
    Shape shape = {};                           ///< Of its result.
  };

  ImageBindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays);

  /// The number of the image that the command line binds by this name, if it does.
  std::optional<std::size_t> index_of(const std::string& name) const;
  const Bound& operator[](std::size_t index) const { return bound_[index]; }

  /// A texture for each image, by its number.
  std::vector<Texture> upload(const Context& gpu) const;

  /// What a pass is dispatched with, from those.
  std::vector<ImageArgument> arguments(std::size_t pass, const std::vector<Texture>& textures) const;

  /// The result, in the bound shape and this type.
  static AnnotatedArray fetch(const Bound& bound, const Texture& texture, DType dtype);

 private:
  /// What one image or sampler of a pass gets.
  struct Argument {
    std::optional<std::size_t> image;
    Sampler sampler;
  };

  std::vector<const ImageBinding*> declarations_of(const std::string& name) const;
  std::optional<Shape> stated_shape(const std::string& name) const;
  Shape extent_for(const KernelFile& file, TextureKind kind) const;
  TexelFormat format_for(const KernelFile& file, const ImageBinding& declared) const;
  void bind(const KernelFile& file, const std::vector<const ImageBinding*>& declarations);
  Argument argument_for(const Pass& pass, const ImageBinding& declared) const;

  const RunOptions& options_;
  std::span<const Pass> passes_;
  const OpenArrays& arrays_;
  std::vector<Bound> bound_;
  std::vector<std::vector<Argument>> arguments_;  ///< By pass.
};

}  // namespace gpuc::kernel

#include "run/image_bindings.hpp"

#include "base/fail.hpp"
#include "run/interface.hpp"
#include "run/texels.hpp"

namespace gpuc::kernel {
namespace {

// Not counting the channels.
std::size_t axes_of(TextureKind kind) { return kind == TextureKind::OneD ? 1 : kind == TextureKind::TwoD ? 2 : 3; }

// An array's last axis is its channels, if it has one more than the image.
std::size_t channels_in(const Shape& shape, TextureKind kind, const std::string& name) {
  constexpr std::array forms{"width", "height x width", "depth x height x width"};
  const std::size_t axes = axes_of(kind);
  if (shape.size() == axes) return 1;
  if (shape.size() == axes + 1 && shape.back() >= 1 && shape.back() <= 4) return shape.back();
  fail("image '{}' is {}, or that x 1 to 4 channels, and not {}", name, forms.at(axes - 1), format_shape(shape));
}

// For an image that declares no format. Floats keep their own number of channels, and pictures become RGBA.
TexelFormat format_to_hold(DType dtype, std::size_t channels, DType shader_type) {
  if (shader_type == DType::F32 && dtype == DType::U8) return TexelFormat::rgba8();
  const bool is_picture = shader_type == DType::F32 && is_picture_type(dtype);
  return {shader_type, channels == 3 || is_picture ? 4 : channels};
}

}  // namespace

ImageBindings::ImageBindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays)
    : options_(options), passes_(passes), arrays_(arrays) {
  for (const KernelFile& file : options.files) {
    if (const auto declarations = declarations_of(file.name); !declarations.empty()) bind(file, declarations);
  }
  for (const auto& [name, sampler] : options.samplers) {
    if (std::ranges::none_of(declarations_of(name), &ImageBinding::has_sampler))
      fail("--sampler needs a sampler named '{}'", name);
  }
  for (const Pass& pass : passes) {
    std::vector<Argument>& arguments = arguments_.emplace_back();
    for (const ImageBinding& image : pass.reflection().images) arguments.push_back(argument_for(pass, image));
  }
}

std::optional<std::size_t> ImageBindings::index_of(const std::string& name) const {
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    if (bound_[i].file.name == name) return i;
  }
  return std::nullopt;
}

std::vector<const ImageBinding*> ImageBindings::declarations_of(const std::string& name) const {
  std::vector<const ImageBinding*> found;
  for (const Pass& pass : passes_) {
    if (const ImageBinding* image = find_image(pass.reflection(), name)) found.push_back(image);
  }
  return found;
}

// What the command line and its files say of this name's shape.
std::optional<Shape> ImageBindings::stated_shape(const std::string& name) const {
  const KernelFile* file = options_.file_named(name);
  if (!file) return std::nullopt;
  if (file->input) return arrays_.at(*file->input).info().shape;
  if (file->expected && !file->shape) return arrays_.at(*file->expected).info().shape;
  return file->shape;
}

// Its shape without the channels: its own, or that of what it is swapped with, or the first input's, or the grid.
Shape ImageBindings::extent_for(const KernelFile& file, TextureKind kind) const {
  const std::size_t axes = axes_of(kind);
  std::optional<Shape> shape = stated_shape(file.name);
  for (const std::string& partner : options_.partners_of(file.name)) {
    if (!shape) shape = stated_shape(partner);
  }
  if (shape) channels_in(*shape, kind, file.name);
  for (const ArrayInput& input : arrays_.inputs) {
    const Shape& own = input.array.info().shape;
    if (!shape && (own.size() == axes || (own.size() == axes + 1 && own.back() <= 4))) shape = own;
  }
  for (const Pass& pass : passes_) {
    if (shape || !pass.options.grid || !find_image(pass.reflection(), file.name)) continue;
    shape = Shape(pass.options.grid->axes.rend() - narrow<std::ptrdiff_t>(axes), pass.options.grid->axes.rend());
  }
  if (!shape) {
    fail("image '{0}' needs a size; add --grid, or a shape as in {0}={1}:{2}", file.name, file.output.value_or(""),
         format_shape(Shape(axes, 64)));
  }
  shape->resize(axes);
  return *shape;
}

// The format that a kernel declares, for it or for what it is swapped with. Otherwise one that holds its input.
TexelFormat ImageBindings::format_for(const KernelFile& file, const ImageBinding& declared) const {
  std::vector<std::string> names = options_.partners_of(file.name);
  names.insert(names.begin(), file.name);
  for (const std::string& name : names) {
    for (const ImageBinding* image : declarations_of(name)) {
      if (image->format) return *image->format;
    }
  }
  const auto is_written = [&](const std::string& name) {
    return std::ranges::any_of(declarations_of(name), &ImageBinding::written);
  };
  if (!file.input || std::ranges::any_of(names, is_written)) return {declared.shader_type};
  const ArrayInfo& info = arrays_.at(*file.input).info();
  return format_to_hold(info.dtype, channels_in(info.shape, declared.texture_kind, file.name), declared.shader_type);
}

void ImageBindings::bind(const KernelFile& file, const std::vector<const ImageBinding*>& declarations) {
  const ImageBinding& first = *declarations[0];
  if (!first.has_texture()) fail("'{}' is a sampler, which takes --sampler and no file", file.name);
  const TextureKind kind = first.texture_kind;
  const TexelFormat format = format_for(file, first);
  const bool is_swapped = !options_.partners_of(file.name).empty();
  Bound bound{file, {.kind = kind, .format = format, .is_storage = is_swapped}};
  for (const ImageBinding* image : declarations) {
    if (!image->has_texture() || image->texture_kind != kind || image->shader_type != format.shader_type() ||
        image->format.value_or(format) != format)
      fail("'{}' is not declared as the same kind of image, in {}, wherever it is used", file.name, format.name());
    bound.layout.is_storage |= image->kind == ImageBinding::Kind::Storage;
    bound.is_written |= image->written;
  }
  if (file.is_result() && !bound.is_written && !is_swapped) fail("'{}' is only read, so it is no output", file.name);

  const Shape extent = extent_for(file, kind);
  bound.layout.width = extent.back();
  if (extent.size() > 1) bound.layout.height = extent[extent.size() - 2];
  if (extent.size() > 2) bound.layout.depth = extent[0];
  const auto require_fit = [&](const Shape& shape) {
    const std::size_t channels = channels_in(shape, kind, file.name);
    if (!std::ranges::equal(extent, std::span(shape).first(extent.size())))
      fail("image '{}' is {}, and not {}", file.name, format_shape(extent), format_shape(shape));
    if (channels > format.channels)
      fail("image '{}' is {}, which cannot hold {} channels", file.name, format.name(), channels);
  };
  if (file.input) require_fit(bound.values.emplace(arrays_.at(*file.input)).info().shape);

  // A shape with no axis for channels gives only the size. A file to compare with gives the channels too.
  bound.shape = extent;
  if (format.channels > 1) bound.shape.push_back(format.channels);
  if (file.shape) require_fit(*file.shape);
  if (file.shape && file.shape->size() > extent.size()) {
    bound.shape = *file.shape;
  } else if (file.expected) {
    require_fit(bound.shape = arrays_.at(*file.expected).info().shape);
  }
  bound_.push_back(std::move(bound));
}

ImageBindings::Argument ImageBindings::argument_for(const Pass& pass, const ImageBinding& declared) const {
  Argument argument;
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    if (find_image(pass.reflection(), bound_[i].file.name) != &declared) continue;
    if (std::exchange(argument.image, i)) fail("'{}' is given twice", declared.name);
  }
  if (declared.has_texture() && !argument.image) {
    fail("nothing is bound to '{0}'; add {1} {0}=FILE", declared.name,
         declared.written ? "--in, --out or --inout" : "--in");
  }
  // Integers cannot be interpolated.
  if (declared.shader_type != DType::F32) argument.sampler.filter = Sampler::Filter::Nearest;
  for (const auto& [name, sampler] : options_.samplers) {
    if (find_image(pass.reflection(), name) == &declared) argument.sampler = sampler;
  }
  return argument;
}

std::vector<Texture> ImageBindings::upload(const Context& gpu) const {
  std::vector<Texture> textures;
  textures.reserve(bound_.size());
  for (const Bound& bound : bound_) {
    textures.push_back(with_context(bound.file.input.value_or(bound.file.name), [&] {
      Texture texture = gpu.texture(bound.layout);
      if (!bound.values) return texture;
      const std::size_t channels = channels_in(bound.values->info().shape, bound.layout.kind, bound.file.name);
      texture.write(to_texels(bound.values->values(), channels, bound.layout.format).bytes());
      return texture;
    }));
  }
  return textures;
}

std::vector<ImageArgument> ImageBindings::arguments(std::size_t pass, const std::vector<Texture>& textures) const {
  std::vector<ImageArgument> result;
  for (const auto& [image, sampler] : arguments_[pass])
    result.push_back({image ? std::optional(textures[*image]) : std::nullopt, sampler});
  return result;
}

AnnotatedArray ImageBindings::fetch(const Bound& bound, const Texture& texture, DType dtype) {
  const TexelFormat& format = bound.layout.format;
  const Array texels(format.dtype, {bound.layout.size_bytes() / size_of(format.dtype)});
  texture.read(texels.bytes());
  return AnnotatedArray(with_context(bound.file.name, [&] { return from_texels(texels, format, bound.shape, dtype); }));
}

}  // namespace gpuc::kernel

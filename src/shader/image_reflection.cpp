#include "shader/image_reflection.hpp"

#include "base/fail.hpp"

namespace gpuc {
namespace {

// The operands of OpTypeImage.
struct ImageType {
  std::uint32_t component;
  spv::Dim dimensions;
  std::uint32_t depth;
  std::uint32_t is_arrayed;
  std::uint32_t is_multisampled;
  std::uint32_t use;
  spv::ImageFormat format;
};

constexpr std::uint32_t used_for_storage = 2;

TexelFormat texel_format_of(spv::ImageFormat format, const std::string& name) {
  using enum spv::ImageFormat;
  using enum TexelFormat::Encoding;
  struct Family {
    std::array<spv::ImageFormat, 3> formats;  ///< With 1, 2 and 4 channels.
    DType dtype;
    TexelFormat::Encoding encoding = Plain;
  };
  constexpr std::array<Family, 12> families{{
      {{R32f, Rg32f, Rgba32f}, DType::F32},
      {{R16f, Rg16f, Rgba16f}, DType::F16},
      {{R8, Rg8, Rgba8}, DType::U8, Normalised},
      {{R16, Rg16, Rgba16}, DType::U16, Normalised},
      {{R8Snorm, Rg8Snorm, Rgba8Snorm}, DType::I8, Normalised},
      {{R16Snorm, Rg16Snorm, Rgba16Snorm}, DType::I16, Normalised},
      {{R8ui, Rg8ui, Rgba8ui}, DType::U8},
      {{R16ui, Rg16ui, Rgba16ui}, DType::U16},
      {{R32ui, Rg32ui, Rgba32ui}, DType::U32},
      {{R8i, Rg8i, Rgba8i}, DType::I8},
      {{R16i, Rg16i, Rgba16i}, DType::I16},
      {{R32i, Rg32i, Rgba32i}, DType::I32},
  }};
  for (const Family& family : families) {
    for (std::size_t i = 0; i < family.formats.size(); ++i) {
      if (family.formats.at(i) == format) return {family.dtype, std::size_t{1} << i, family.encoding};
    }
  }
  fail("image '{}' has a packed or 64-bit format; use one with channels of 8, 16 or 32 bits", name);
}

TextureKind texture_kind_of(const ImageType& type, const std::string& name) {
  if (type.dimensions == spv::Dim::Buffer)
    fail("'{}' is a texel buffer; use a buffer block, or in HLSL a StructuredBuffer", name);
  if (type.is_multisampled != 0 || type.depth == 1) fail("'{}' is a multisampled or shadow image", name);
  if (type.dimensions == spv::Dim::Dim2D) return type.is_arrayed != 0 ? TextureKind::Layers : TextureKind::TwoD;
  if (type.is_arrayed == 0) {
    if (type.dimensions == spv::Dim::Dim1D) return TextureKind::OneD;
    if (type.dimensions == spv::Dim::Dim3D) return TextureKind::ThreeD;
    if (type.dimensions == spv::Dim::Cube) return TextureKind::Cube;
  }
  fail("image '{}' must be 1D, 2D, 3D, a cube or a 2D array", name);
}

}  // namespace

ImageBinding reflect_image(const SpirvModule& module, std::uint32_t id) {
  using enum ImageBinding::Kind;
  const SpirvModule::Declaration& variable = module[id];
  ImageBinding image{.set = variable.get(spv::Decoration::DescriptorSet).value_or(0),
                     .binding = variable.get(spv::Decoration::Binding).value_or(0),
                     .variable = id,
                     .name = variable.name};
  if (image.name.empty()) image.name = fmt::format("{}.{}", image.set, image.binding);

  const SpirvModule::Declaration* declared = &module[module[variable.type].operands[1]];
  if (declared->op == spv::Op::OpTypeSampler) return image;
  const bool is_combined = declared->op == spv::Op::OpTypeSampledImage;
  if (is_combined) declared = &module[declared->operands[0]];
  if (declared->op != spv::Op::OpTypeImage)
    fail("'{}' is not a single image or sampler; give each its own binding", image.name);

  const ImageType type = view_as<ImageType>(bytes_of(std::span(declared->operands)))[0];
  image.kind = type.use == used_for_storage ? Storage : Sampled;
  if (is_combined) image.kind = Combined;
  image.texture_kind = texture_kind_of(type, image.name);
  const SpirvModule::Declaration& component = module[type.component];
  if (component.op == spv::Op::OpTypeInt) image.shader_type = component.operands[1] != 0 ? DType::I32 : DType::U32;
  if (image.kind != Storage) return image;
  image.written = !variable.has(spv::Decoration::NonWritable);
  if (type.format != spv::ImageFormat::Unknown) image.format = texel_format_of(type.format, image.name);
  return image;
}

}  // namespace gpuc

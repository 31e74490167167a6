#include "image/device_yuv.hpp"

#include "gpu/arena.hpp"
#include "io/codecs/yuv.hpp"

namespace gpuc::image {
namespace {

// The same as Frame in shaders/yuv/frame.glsl.
struct YuvParameters {
  YuvTransform transform;
  ChromaAxis across, down;
  std::uint32_t bits, channels, result_samples;
};

Tensor add_conversion(const Context& gpu, Batch& batch, const std::string& shader, const YuvFormat& format,
                      const YuvTransform& transform, const Tensor& input, std::size_t result_bytes) {
  const PixelLayout layout = layout_of(format);
  const std::size_t words = ceil_div(result_bytes, sizeof(std::uint32_t));
  const Tensor result = suballocate(gpu, std::array{words * sizeof(std::uint32_t)})[0];
  const YuvParameters parameters{transform,
                                 ChromaAxis::across(format),
                                 ChromaAxis::down(format),
                                 format.bits,
                                 narrow<std::uint32_t>(layout.channels),
                                 narrow<std::uint32_t>(result_bytes / layout.sample_bytes())};
  const Kernel kernel = gpu.compile(ShaderSource::embedded("yuv/" + shader + ".comp"),
                                    {.constants = {{"STORED_BITS", static_cast<std::uint32_t>(layout.depth)}}});
  batch.dispatch(kernel, {input, result}, {.threads = Extent(words), .push = parameters});
  return result.slice(0, result_bytes);
}

}  // namespace

Tensor add_yuv_to_rgb(const Context& gpu, Batch& batch, const YuvFormat& format, const Tensor& planes) {
  return add_conversion(gpu, batch, "to_rgb", format, transform_to_rgb(format), planes, layout_of(format).bytes());
}

Tensor add_rgb_to_yuv(const Context& gpu, Batch& batch, const YuvFormat& format, const Tensor& pixels) {
  return add_conversion(gpu, batch, "from_rgb", format, transform_from_rgb(format), pixels, format.bytes());
}

}  // namespace gpuc::image

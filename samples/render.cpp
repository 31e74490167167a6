// Renders a Shadertoy-style shader to a PNG: how the sample pictures are made, and a short tour of the GPU layer.
//
//     cmake --build build --target render && build/render samples/shaders/lake.glsl 768 512 samples/lake.png

#include <array>
#include <exception>
#include <iostream>
#include <string>

#include "base/output.hpp"
#include "formats/image/formats.hpp"
#include "gpu/context.hpp"

namespace {

constexpr std::string_view before = R"(#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Frame { vec3 iResolution; float iTime; };
layout(binding = 0) writeonly buffer Picture { uint pixels[]; };
#line 1
)";

constexpr std::string_view after = R"(
void main() {
  uvec2 at = gl_GlobalInvocationID.xy, size = uvec2(iResolution.xy);
  if (any(greaterThanEqual(at, size))) return;
  vec4 colour;
  mainImage(colour, vec2(at.x, size.y - 1 - at.y) + 0.5);
  pixels[at.y * size.x + at.x] = packUnorm4x8(colour);
})";

void render(const std::string& shader, std::size_t width, std::size_t height, const std::string& path) {
  gpuc::ShaderSource source = gpuc::ShaderSource::file(shader);
  source.text.insert(0, before).append(after);

  const gpuc::Context gpu;
  const gpuc::Tensor rgba = gpu.tensor<std::uint8_t>({height, width, 4});
  const std::array frame{static_cast<float>(width), static_cast<float>(height), 1.0F, 0.0F};
  gpu.dispatch(gpu.compile(source), {rgba}, {.threads = gpuc::Extent(width, height), .push = frame});
  const std::vector<std::uint8_t> samples = rgba.download<std::uint8_t>();

  const gpuc::Image image{.pixels = gpuc::Pixels({width, height, 3}), .format = gpuc::ImageFormat::Png};
  for (std::size_t i = 0; i < width * height * 3; ++i) image.pixels.bytes()[i] = samples[i / 3 * 4 + i % 3];
  gpuc::Output output = gpuc::Output::create(path, path);
  gpuc::encode_image(image, {.compression = 9}, [&](gpuc::ByteView bytes) { output.write(bytes); });
  output.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("expected SHADER WIDTH HEIGHT OUT.png");
  render(argv[1], std::stoul(argv[2]), std::stoul(argv[3]), argv[4]);
} catch (const std::exception& error) {
  std::cerr << "render: " << error.what() << '\n';
  return 1;
}

#include "run/run_sandbox.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

constexpr std::string_view negative = R"(layout(local_size_x = 4, local_size_y = 4) in;
layout(set = 1, binding = 0, FROM) uniform readonly image2D a;
layout(set = 5, binding = 0, TO) uniform writeonly image2D b;
void main() {
  vec4 colour = imageLoad(a, ivec2(gl_GlobalInvocationID.xy));
  imageStore(b, ivec2(gl_GlobalInvocationID.xy), vec4(1 - colour.rgb, colour.a));
})";

Picture opaque_negative_of(const Picture& picture) {
  Picture result({picture.layout.width, picture.layout.height, 4, picture.layout.depth});
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    const std::size_t channel = picture.layout.channels == 1 ? 0 : i % 4;
    result.values[i] = i % 4 == 3 ? 1 : 1 - picture.values[i / 4 * picture.layout.channels + channel];
  }
  return result;
}

TEST_SUITE("device") {
  TEST_CASE("a picture is 0 to 1 in an image of any format, and keeps its depth") {
    const RunSandbox box;
    box.write("k.comp", negative);
    for (const auto& [layout, formats] : {std::pair{PixelLayout{7, 5, 3}, "-D FROM=rgba8 -D TO=rgba16f"},
                                          {{7, 5, 1}, "-D FROM=rgba32f -D TO=rgba32f"},
                                          {{7, 5, 3, Depth::U16}, "-D FROM=rgba32f -D TO=rgba32f"}}) {
      const Picture picture = Picture::random(layout);
      box.write("a.png", picture.file("png"));
      box.printed(std::string("k.comp --in a=a.png --out b=b.png ") + formats);
      CHECK(shape_of(load(box, "b.png")) == shape_of(opaque_negative_of(picture)));
      CHECK(distance(load(box, "b.png"), opaque_negative_of(picture)) < 0.01);
    }
  }

  TEST_CASE("an image gets a palette's colours, and arrays that do not fit it are refused") {
    const RunSandbox box;
    box.write("k.comp", negative);
    const std::string words = "k.comp -D FROM=rgba8 -D TO=rgba16f ";
    const Picture two_colours = Picture::of({2, 1, 3}, {200, 0, 30, 10, 255, 90});
    box.write("a.gif", two_colours.file("gif"));
    box.ok(words_of("run " + words + "--in a=- --out b=b.png"), box.read("a.gif"));
    CHECK(distance(load(box, "b.png"), opaque_negative_of(two_colours)) < 0.01);

    box.write("a.csv", "0.2,1\n0,200\n");
    box.check_refused(words + "--in a=a.csv --out b=o.png", "a.csv: it holds 200, and rgba8 holds 0 to 1");
    box.check_refused(words + "--in a=a.gif", "nothing is bound to 'b'");
    box.check_refused(words + "--in b=a.gif --out a=o.png", "a (rgba8 2D readonly image), b (rgba16f 2D image)");
    box.check_refused(words + "--in a=a.gif --out b=o.npy::99999x99999", "too large");
    box.check_refused(words + "--in a=a.gif --out b=o.png --sampler a=linear", "needs a sampler named 'a'");
    box.check_refused("k.comp -D FROM=r32f -D TO=r32f --in a=a.gif --out b=o.png",
                      "r32f, which cannot hold 3 channels");

    const std::string deep = Picture::random({2, 1, 4, Depth::U16}).file("png");
    box.write("deep.png", deep);
    box.check_refused(words + "--in a=a.gif --inout b=deep.png", "precision");
    CHECK(box.read("deep.png") == deep);
    CHECK(!box.exists("o.png"));
  }

  TEST_CASE("samplers filter and wrap as they are told, alone or combined") {
    const RunSandbox box;
    if (!prepare_with_numpy(box, R"(
t = random.random((5, 6)).astype('f4')
def between(pad):  # A quarter of a texel to the right, and two texels up.
    wide = np.pad(t, 2, pad)
    return wide[:5, 2:8], 0.75 * wide[:5, 2:8] + 0.25 * wide[:5, 3:9]
save(t=t, linear_clamp=between('edge')[1], nearest_repeat=between('wrap')[0], linear_mirror=between('symmetric')[1])
)"))
      return;
    box.write("k.comp", R"(layout(local_size_x = 2, local_size_y = 2) in;
      layout(binding = 0) uniform sampler2D combined;
      layout(binding = 1) uniform texture2D alone;
      layout(binding = 2) uniform sampler how;
      layout(binding = 3, r32f) uniform image2D first;
      layout(binding = 4, r32f) uniform image2D second;
      void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID.xy);
        vec2 uv = (at + vec2(0.75, -1.5)) / imageSize(first);
        imageStore(first, at, textureLod(combined, uv, 0));
        imageStore(second, at, textureLod(sampler2D(alone, how), uv, 0));
      })");
    const std::string words = "k.comp --in combined=t.npy --in alone=t.npy --tolerance 1e-4 ";
    box.check_matches(
        words + "--expect first=linear_clamp.npy --sampler how=nearest,repeat --expect second=nearest_repeat.npy");
    box.check_matches(
        words + "--sampler combined=linear,mirror --expect first=linear_mirror.npy --expect second=linear_clamp.npy");
  }

  TEST_CASE("images of one and three axes, layers and cubes take arrays, and drop stray writes") {
    const RunSandbox box;
    if (!prepare_with_numpy(box, R"(
volume, layers, faces = random.integers(-99, 99, (3, 6, 3, 3))
row = random.integers(0, 99, 3)
save(volume=volume, layers=layers, faces=faces, row=row, wanted=(volume + 2 * layers + 3 * faces) * row)
)"))
      return;
    box.write("k.comp", R"(layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
      layout(binding = 0, r32i) uniform iimage3D volume;
      layout(binding = 1) uniform isampler2DArray layers;
      layout(binding = 2, r32i) uniform readonly iimageCube faces;
      layout(binding = 3, r32ui) uniform readonly uimage1D row;
      void main() {
        ivec3 at = ivec3(gl_GlobalInvocationID);
        ivec4 sum = imageLoad(volume, at) + 2 * texelFetch(layers, at, 0) + 3 * imageLoad(faces, at);
        imageStore(volume, at, sum * int(imageLoad(row, at.x).x));
        imageStore(volume, at + 100000, imageLoad(faces, at - 100000));
      })");
    box.check_matches(
        "k.comp --in volume=volume.npy --in layers=layers.npy --in faces=faces.npy --in row=row.npy --expect "
        "volume=wanted.npy");
  }

  TEST_CASE("a texture and an image can be swapped, and shared along a chain") {
    const RunSandbox box;
    box.write("step.comp", R"(layout(local_size_x = 1) in;
      layout(binding = 0) uniform sampler2D a;
      layout(binding = 1, r32f) uniform writeonly image2D b;
      void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(b, at, texelFetch(a, at.yx, 0) + 1); })");
    box.write("corner.comp", R"(layout(local_size_x = 1) in;
      layout(binding = 0) uniform sampler2D b;
      layout(binding = 1) buffer Sum { float sum; };
      void main() { sum += texelFetch(b, ivec2(1, 0), 0).r; })");
    box.write("a.csv", "10,20\n30,40\n");
    CHECK(box.printed("step.comp --inout a=a.csv,- --temp b --swap a,b --repeat 3 --then corner.comp --grid 1 --out "
                      "sum=sum.csv") == "13,33\n23,43\n");
    CHECK(box.read("sum.csv") == "86\n");
  }
}

}  // namespace
}  // namespace gpuc::test

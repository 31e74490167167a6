// Shaders of several passes, from files and from Shadertoy's export.

#include <nlohmann/json.hpp>

#include "support/numpy.hpp"
#include "support/picture.hpp"
#include "view/export_file.hpp"
#include "view/keyboard.hpp"

namespace gpuc::test {
namespace {

using nlohmann::json;

std::string main_image(const std::string& colour) {
  return "void mainImage(out vec4 c, in vec2 p) {\n  c = " + colour + ";\n}\n";
}

// A counts frames, from 1. B doubles what A has just drawn, and adds its own last value.
struct ViewSandbox : Sandbox {
  ViewSandbox() {
    write("common.glsl", "float at(sampler2D s) { return texelFetch(s, ivec2(0), 0).r; }\n");
    write("a.glsl", main_image("vec4(at(iChannel0) + 1.)"));
    write("b.glsl", main_image("vec4(2. * at(iChannel0) + at(iChannel1))"));
    write("image.glsl", main_image("vec4(at(iChannel0), at(iChannel1), at(iChannel2) * 255., 1) / 255."));
    write("grey.png", Picture::of({1, 2, 1}, {50, 188}).file("png"));
  }

  Outcome view(const std::string& words) const { return run(words_of("view --size 1x1 --format raw " + words)); }

  // In the site's own form, which puts the image first.
  json exported(const json& texture) const {
    const auto buffer = [](int channel, const char* id) {
      return json{{"channel", channel}, {"type", "buffer"}, {"id", id}};
    };
    const auto pass = [&](const char* type, const char* name, const std::string& file, const json& inputs) {
      return json{{"type", type}, {"name", name}, {"code", read(file)}, {"inputs", inputs}};
    };
    return {{"info", {{"id", "abcdef"}, {"name", "Counter"}}},
            {"renderpass",
             {pass("image", "Image", "image.glsl", {buffer(0, "4dXGR8"), buffer(1, "XsXGR8"), texture}),
              pass("buffer", "Buffer B", "b.glsl", {buffer(1, "XsXGR8"), buffer(0, "4dXGR8")}),
              pass("buffer", "Buffer A", "a.glsl", json::array({buffer(0, "4dXGR8")})),
              pass("common", "Common", "common.glsl", json::array())}}};
  }
};

std::string levels(const std::vector<std::uint8_t>& values) { return {values.begin(), values.end()}; }

TEST_CASE("a key is down for a moment after each report, and toggles once for each press") {
  view::Keyboard keyboard;
  const std::array<std::uint8_t, 1> w{*view::Keyboard::code_of('w')};
  CHECK(w[0] == 87);
  const auto column_after = [&](double seconds, std::span<const std::uint8_t> keys) {
    keyboard.advance(seconds, keys);
    return std::vector<int>{keyboard.texels()[87], keyboard.texels()[256 + 87], keyboard.texels()[512 + 87]};
  };
  CHECK(column_after(0.02, w) == std::vector{255, 255, 255});
  CHECK(column_after(0.02, {}) == std::vector{255, 0, 255});
  CHECK(column_after(0.02, w) == std::vector{255, 0, 255});
  CHECK(column_after(0.5, {}) == std::vector{0, 0, 255});
  CHECK(column_after(0.02, w) == std::vector{255, 255, 0});
}

TEST_CASE("an export that is damaged or too deep is refused") {
  for (const auto& [text, cause] :
       {std::pair<std::string, std::string>{R"({"renderpass": [{"code": "abc)", "not valid JSON"},
        {std::string(100000, '['), "nested more than 32 deep"},
        {std::string(33 << 20, ' '), "at most 32 MiB"},
        {R"({"Error": "Shader not found"})", "no list named 'renderpass'"},
        {R"({"renderpass": []})", "no pass of type 'image'"},
        {R"({"renderpass": [{"type": "cubemap"}]})", "a pass of type 'cubemap'"},
        {R"({"renderpass": [{"type": "image", "inputs": [{"channel": 4}]}]})", "a channel from 0 to 3"}}) {
    const ShaderSource file{"e.json", text};
    CHECK(error_of([&] { view::parse_export(file, {}); }) == Holding{cause});
  }
}

TEST_SUITE("device") {
  TEST_CASE("a buffer sees its own last frame, and what earlier passes drew in this one") {
    const ViewSandbox box;
    const std::string words =
        "image.glsl --buffer-a a.glsl --buffer-b b.glsl --common common.glsl --channel0 a --channel1 b ";
    CHECK(box.view(words + "--frames 3").out == levels({1, 2, 0, 2, 6, 0, 3, 12, 0}));
    CHECK(box.view(words + "--skip 9 --channel0 image=b --channel1 image=a").out == levels({110, 10, 0}));
    CHECK(box.view(words + "--channel2 c").err == Holding{"needs --buffer-c"});
    box.write("common.glsl", "\nfloat at(sampler2D s) { return typo; }\n");
    CHECK(box.view(words).err == Holding{"common.glsl:2"});
  }

  TEST_CASE("an export gives its passes, channels and samplers") {
    const ViewSandbox box;
    json texture{
        {"channel", 2}, {"type", "texture"}, {"filepath", "/media/a/grey.png"}, {"sampler", {{"vflip", "true"}}}};
    box.write("e.json", "\xef\xbb\xbf" + json::array({box.exported(texture)}).dump());
    CHECK(box.view("e.json --skip 2").out == levels({3, 12, 188}));

    texture["sampler"] = {{"vflip", "false"}, {"srgb", "true"}};
    json other = box.exported(texture);
    other["info"]["name"] = "Linear";
    texture["type"] = "webcam";
    box.write("e.json", json{{"shaders", {box.exported(texture), other}}}.dump());
    CHECK(box.view("e.json").err == Holding{"--pick: abcdef (Counter), abcdef (Linear)"});
    CHECK(box.view("e.json --pick Linear").out == levels({1, 2, 8}));
    CHECK(box.view("e.json --pick Counter").err == Holding{"e.json (image): iChannel2 is of type 'webcam'"});
    CHECK(box.view("e.json --pick Counter --channel2 grey.png,nearest --channel0 grey.png").out == levels({1, 2, 188}));
    std::filesystem::remove(box.path("grey.png"));
    CHECK(box.view("e.json --pick Linear").err == Holding{"needs the picture ./grey.png"});
  }

  TEST_CASE("a fragment shader in glslViewer's style has its uniforms") {
    const ViewSandbox box;
    box.write("old.frag", R"(#ifdef GL_ES
      precision mediump float;
      #endif
      uniform vec2 u_resolution, u_tex0Resolution; uniform highp float u_time;  // Seconds.
      uniform sampler2D u_tex0;
      uniform float u_unknown;
      varying vec2 v_texcoord;
      float twice = 2. * u_time;
      void main() {
        float size = u_resolution.x + u_tex0Resolution.y + gl_FragCoord.x + v_texcoord.y + u_unknown;
        gl_FragColor = vec4(twice / 255., size / 255., texture2D(u_tex0, vec2(0.75)).r, 1);
      })");
    CHECK(box.view("old.frag --time 21 --channel0 grey.png,nearest").out == levels({42, 4, 50}));
    box.write("new.frag",
              "#version 300 es\nuniform float level = 0.2;\nlayout(location = 0) out vec4 colour;\nvoid main() { "
              "colour = vec4(level); }");
    CHECK(box.view("new.frag").out == levels({51, 51, 51}));
  }

  TEST_CASE("a uniform stays declared when its name or its comment holds one of Shadertoy's") {
    const ViewSandbox box;
    box.write("noted.frag", R"(uniform float u_time;  // Like iTime.
      uniform vec2 u_resolution;  /* Like iResolution. */
      uniform float iTimeScale = 2.;
      void main() { gl_FragColor = vec4(u_time * iTimeScale / 255., sign(u_resolution.x), 0, 1); })");
    CHECK(box.view("noted.frag --time 21").out == levels({42, 255, 0}));
  }

  TEST_CASE("the reaction-diffusion sample gives what NumPy does") {
    const Sandbox box;
    if (!prepare_with_numpy(box, R"(
from PIL import Image
y, x = np.mgrid[:16, :32]
u, v = np.ones((16, 32)), (((x + y // 23 * 11) % 29 < 5) & ((y + 14) % 23 < 5)).astype(float)
weights = np.array([[0.05, 0.2, 0.05], [0.2, -1, 0.2], [0.05, 0.2, 0.05]])
def laplacian(a): return sum(w * np.roll(a, (i - 1, j - 1), (0, 1)) for (i, j), w in np.ndenumerate(weights))
for _ in range(60):
    u, v = u + laplacian(u) - u * v * v + 0.0545 * (1 - u), v + 0.5 * laplacian(v) + u * v * v - 0.1165 * v
assert v.max() > 0.2
Image.fromarray((np.dstack([u, v, 0 * u])[::-1] * 255).round().astype('u1')).save('wanted.png')
)"))
      return;
    box.write("state.glsl", main_image("texelFetch(iChannel0, ivec2(p), 0)"));
    const std::string samples = source_folder() / "samples/reaction";
    const auto draw = [&](const std::string& image) {
      box.ok({"view", image, "--buffer-a", samples + "/step.glsl", "--channel0=a,repeat", "--size=32x16", "--skip=60",
              "-o", "out.png"});
      return load(box, "out.png");
    };
    CHECK(distance(draw("state.glsl"), load(box, "wanted.png")) < 1.01);
    CHECK(std::ranges::max(draw(samples + "/image.glsl").values) > 0.5);
  }
}

}  // namespace
}  // namespace gpuc::test

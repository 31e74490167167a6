#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/check.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

std::string shader(const std::string& body) { return "void mainImage(out vec4 c, in vec2 p) {\n" + body + "\n}\n"; }

Picture render(const Sandbox& box, const std::string& source, const std::string& options) {
  box.write("s.glsl", source);
  box.ok(words_of("view s.glsl -o out.png " + options));
  return load(box, "out.png");
}

bool is_all(const Picture& picture, const std::vector<double>& levels) {
  return distance(picture, Picture::of(picture.layout, levels)) < 0.01;
}

TEST_CASE("view names what is wrong with its command line") {
  const Sandbox box;
  CHECK(box.run(words_of("view s.glsl -o x.png")).err == Holding{"always uses Vulkan"});
  for (const auto* line : {"view", "view a b -o x.png", "view s.glsl", "view s.glsl --size 0x4 -o x.png",
                           "view s.glsl --frames 0 -o x.png", "view s.glsl --fps 0 -o x.png",
                           "view s.glsl --time nan -o x.png", "view s.glsl -o x.doc"}) {
    CAPTURE(line);
    CHECK(box.run(words_of(std::string(line) + " --device vulkan")).status == 2);
  }
  CHECK(box.files().empty());
}

TEST_SUITE("device") {
  TEST_CASE("a shader may have its own function where WebGL has none built in") {
    const std::string own = "float fma(float a, float b, float c) { return a * b * c; }\n";
    CHECK(is_all(render(Sandbox(), own + shader("c = vec4(fma(1., 1., 0.));"), "--size 1x1"), {0, 0, 0}));
    CHECK(is_all(render(Sandbox(), shader("c = vec4(fma(1., 1., 0.));"), "--size 1x1"), {255, 255, 255}));
  }

  TEST_CASE("a variable with no value is zero each time that its declaration runs") {
    const std::string source =
        "#define V vec2\n#define R return\nstruct S { float x; };\n"
        "float last(float v) { for (int i; i < 2; i++) v++; R v; }\n" +
        shader(
            "float kept; for (float i; i++ < 3.;) for (float j; j++ < 4.;) c.r++;\n"
            "for (int k = 0; k < 3; k++) { highp V a = V(1, 2), b, d[2]; S s; float[2] e; struct T { int m, n; };\n"
            "  if (k < 0) kept; else kept++; c.g += ++b.x + ++d[1].y + ++s.x + ++e[0] + a.y; }\n"
            "c.b = last(kept); c /= 255.;");
    CHECK(is_all(render(Sandbox(), source, "--size 2x2"), {12, 18, 5}));
  }

  TEST_CASE("a shader for WebGL 1 may define later functions, and have several declarations on a line") {
    const std::string source =
        "precision mediump float; uniform vec2 resolution; uniform float time; // so; out vec4 none;\n"
        "float round(float x) { return x + 7.; }\n"
        "void main() { gl_FragColor = vec4(resolution, round(time), 0) / 255.; }";
    CHECK(is_all(render(Sandbox(), source, "--size 3x2 --time 2"), {3, 2, 9}));
  }

  TEST_CASE("an output may not replace a channel's picture") {
    const Sandbox box;
    const std::string picture = Picture::random({4, 4, 3}).file("png");
    box.write("s.glsl", shader("c = texture(iChannel0, p);"));
    box.write("in.png", picture);
    CHECK(box.run(words_of("view s.glsl --channel0 in.png -o ./in.png")).status == 2);
    CHECK((box.read("in.png") == picture));
  }

  TEST_CASE("a shader's long loop gives the right picture, or an error") {
    const Sandbox box;
    box.write("s.glsl", shader("for (float i = iTime; i < 100000.; i++) c.r += 1. / 100000.;"));
    const Outcome outcome = box.run(words_of("view s.glsl --size 1x1 -o out.png"));
    CHECK((outcome.status == 0 ? is_all(load(box, "out.png"), {255, 0, 0}) : outcome.err == Holding{"65535"}));
  }

  TEST_CASE("pixel centres count from the bottom left, however the picture is cut into bands") {
    const Sandbox box;
    Picture wanted({37, 29, 3});
    for (std::size_t i = 0; i < wanted.values.size(); i += 3) {
      const std::size_t row = i / 3 / 37;
      wanted.values[i] = (static_cast<double>(i / 3 % 37) + 0.5) / 37;
      wanted.values[i + 1] = (28.5 - static_cast<double>(row)) / 29;
      wanted.values[i + 2] = 0.25;
    }
    const std::string source = shader("c = vec4(p.x / iResolution.x, gl_FragCoord.y / iResolution.y, iTime, 0);");
    CHECK(distance(render(box, source, "--size 37x29 --time 0.25"), wanted) < 0.6);
    CHECK(distance(render(box, source, "--size 37x29 --time 0.25 --max-memory 4K"), wanted) < 0.6);
  }

  TEST_CASE("frames count up, as a stream or as numbered files") {
    const Sandbox box;
    box.write("s.glsl", shader("c = vec4(iFrame, iTime * 10, iTimeDelta * 100, 0) / 255;"));
    const std::string command = "view s.glsl --size 1x1 --frames 3 --fps 10 --time 2 ";
    CHECK(box.ok(words_of(command + "--format raw")).out == std::string({0, 20, 10, 1, 21, 10, 2, 22, 10}));
    CHECK(box.ok(words_of(command + "-o -")).out.starts_with("P6"));
    CHECK(nlohmann::json::parse(box.ok(words_of(command + "--json -o f/{index}.png")).out)["frames"] == 3);
    CHECK(box.files("f").size() == 3);
  }

  TEST_CASE("a shader has derivatives, zeroed variables, and the names that WebGL does not reserve") {
    const std::string source =
        "#version 300 es\nprecision mediump float;\nuniform float iTime;\nfloat global;\n"
        "float inverse(float buffer) { float shared; return buffer + shared + global; }\n" +
        shader(
            "vec2 q = vec2(3, -5) * p; float sample_; c.b += inverse(fwidth(q.x + q.y)) + sample_;\n"
            "c.rg += vec2(dFdx(q.x), -dFdy(q).y); c /= 255.;");
    CHECK(is_all(render(Sandbox(), source, "--size 13x11"), {3, 5, 8}));
  }

  TEST_CASE("a channel is upright, repeats, and is averaged when it shrinks") {
    const Sandbox box;
    const Picture noise = Picture::random({16, 8, 3});
    box.write("noise.png", noise.file("png"));
    box.write("stripes.pgm", Picture::of({32, 32, 1}, {0, 200}).file("pgm"));
    const std::string source = shader(
        "c = iTime == 0 ? texture(iChannel0, p / iChannelResolution[0].xy - 2) :\n"
        "    iTime == 1 ? texelFetch(iChannel0, ivec2(p), 0) : texture(iChannel3, p / 4.3);");
    const std::string options = "--size 16x8 --channel0 noise.png --channel3 stripes.pgm --time ";
    CHECK(distance(render(box, source, options + "0"), noise) < 0.6);
    CHECK(distance(render(box, source, options + "1"), noise) < 0.01);
    CHECK(is_all(render(box, source, options + "2"), {100}));
  }

  TEST_CASE("a bad shader is named with its line, and leaves no file") {
    const Sandbox box;
    box.write("typo.glsl", "\xef\xbb\xbf// one\r\n" + shader("c = colur;"));
    box.write("empty.glsl", "");
    for (const auto& [name, cause] :
         {std::pair{"typo.glsl", "typo.glsl:3"}, {"empty.glsl", "mainImage"}, {"none.glsl", "none.glsl"}}) {
      const Outcome outcome = box.run({"view", name, "-o", "out.png"});
      CHECK(outcome.status == 1);
      CHECK(outcome.err == Holding{cause});
    }
    CHECK(!box.exists("out.png"));
  }

  TEST_CASE("every sample shader draws a picture that moves") {
    const Sandbox box;
    for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "samples/shaders")) {
      CAPTURE(entry.path());
      const std::string frames =
          box.ok({"view", entry.path(), "--size=32x18", "--frames=2", "--fps=1", "--format=raw"}).out;
      CHECK(frames.substr(0, frames.size() / 2) != frames.substr(frames.size() / 2));
      CHECK(std::set(frames.begin(), frames.end()).size() > 40);
    }
  }
}

}  // namespace
}  // namespace gpuc::test

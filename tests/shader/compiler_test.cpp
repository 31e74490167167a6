#include "shader/compiler.hpp"

#include <algorithm>

#include "shader/spirv_passes.hpp"
#include "shader/zero_declarations.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

Reflection reflection_of(const std::string& glsl) {
  return ShaderCompiler(DiskCache({})).compile({"kernel.comp", glsl})->reflection;
}

TEST_CASE("giving declarations a value passes over a stray comma") {
  CHECK(with_declarations_initialised("void f() { for (;;) { float a,, b = 1,; } }") ==
        "void f() { for (;;) { float gpuc_zero_0, a = gpuc_zero_0,, b = 1,; } }");
}

TEST_CASE("reflection finds buffers, push constants, constants and the workgroup") {
  const Reflection found = reflection_of(R"(
    layout(local_size_x = 8, local_size_y_id = 4) in;
    layout(constant_id = 2) const float GAIN = 1;
    layout(binding = 5) buffer Out { uvec4 header; int y[]; };
    layout(binding = 1) readonly buffer In { vec2 x[]; };
    layout(binding = 2) uniform Settings { float level; };
    layout(push_constant) uniform Push { uint count; vec2 shift; };
    void main() { y[count] = int(x[0].x * GAIN + shift.y + level); })");
  REQUIRE(found.buffers.size() == 3);
  CHECK(found.buffers[0].name == "In");
  CHECK(!found.buffers[0].written);
  CHECK(found.buffers[0].members[0].scalar == DType::F32);
  CHECK(found.buffers[1].kind == BufferBinding::Kind::Uniform);
  CHECK(found.buffers[2].binding == 5);
  CHECK(found.buffers[2].written);
  CHECK(found.buffers[2].fixed_size == 16);
  CHECK(found.buffers[2].members[1].name == "y");
  CHECK(found.push_size == 16);
  CHECK(found.push_constants[1].offset == 8);
  CHECK(found.workgroup[0].size == 8);
  CHECK(found.workgroup[1].id == 4U);
  CHECK(std::ranges::count(found.constants, "GAIN", &SpecializationConstant::name) == 1);
}

TEST_CASE("a binding counts as written if any block that aliases it is") {
  const Reflection found = reflection_of(R"(
    layout(binding = 0) readonly buffer A { float a[]; };
    layout(binding = 0) writeonly buffer B { vec4 b[]; };
    void main() { b[1] = vec4(a[0]); })");
  REQUIRE(found.buffers.size() == 1);
  CHECK(found.buffers[0].written);
}

TEST_CASE("only what printing adds is dropped for a driver that cannot take it") {
  const auto words_of = [](const std::string& more) {
    return compile_glsl({"k.comp",
                         "#extension GL_EXT_debug_printf : enable\nlayout(binding = 0) buffer B { float x; };\n"
                         "void main() { x = sqrt(x); " +
                             more + " }"},
                        {})
        .words;
  };
  const std::vector<std::uint32_t> silent = words_of("");
  CHECK(without_non_semantic(silent) == silent);
  const std::vector<std::uint32_t> printing = words_of(R"(debugPrintfEXT("hi");)");
  const std::vector<std::uint32_t> stripped = without_non_semantic(printing);
  CHECK(text_of(bytes_of(std::span(printing))).find("emantic") != std::string_view::npos);
  CHECK(text_of(bytes_of(std::span(stripped))).find("emantic") == std::string_view::npos);
  CHECK(stripped.size() == silent.size() + 3);  // The string stays.
}

TEST_CASE("preprocessing keeps the escapes that decide where a string ends") {
  const std::string text = preprocess_glsl({"k.comp",
                                            "#extension GL_EXT_debug_printf : enable\n"
                                            R"(void main() { debugPrintfEXT("a\"b\\"); })"},
                                           {});
  CHECK(text == Holding{R"("a\"b\\")"});
}

TEST_CASE("resources that cannot be bound are refused") {
  for (const std::string resource :
       {"layout(binding = 0, rgb10_a2) uniform image2D picture;", "layout(binding = 0) uniform sampler2D picture[2];",
        "layout(binding = 0) uniform sampler2DShadow picture;", "layout(binding = 0) uniform samplerBuffer picture;",
        "layout(binding = 0) buffer A { float a[]; } picture[2];"}) {
    CHECK(error_of([&] { reflection_of(resource + "void main() {}"); }) == Holding{"kernel.comp: "});
  }
}

TEST_CASE("a compile error gives the file and line, inside an include too") {
  const TemporaryFolder folder;
  const auto failure = [&](const std::string& text) {
    folder.write("main.comp", text);
    return error_of([&] { ShaderCompiler(DiskCache({})).compile(ShaderSource::file(folder.path("main.comp"))); });
  };
  folder.write("lib/bad.glsl", "\n\nfloat f() { return typo; }\n");
  folder.write("lib/cycle.glsl", "#include \"cycle.glsl\"\n");
  CHECK(failure("#version 460\nvoid main() {\n  oops;\n}") == Holding{"main.comp:3: 'oops'"});
  CHECK(failure("#include \"lib/bad.glsl\"\nvoid main() {}") == Holding{"lib/bad.glsl:3: 'typo'"});
  CHECK(failure("\n#include \"absent.glsl\"\nvoid main() {}") == Holding{"main.comp:2:"});
  CHECK(failure("#include \"lib/cycle.glsl\"\nvoid main() {}") == Holding{"cycle"});
}

TEST_CASE("an edit to an included file alone is seen, in memory and on disk") {
  const TemporaryFolder folder;
  folder.write("main.comp", "#include \"size.glsl\"\nlayout(local_size_x = SIZE) in; void main() {}");
  const DiskCache cache(folder.path("cache"));
  ShaderCompiler lasting(cache);
  for (const std::uint32_t size : {4U, 8U, 4U}) {
    folder.write("size.glsl", "#define SIZE " + std::to_string(size) + "\n");
    const ShaderSource source = ShaderSource::file(folder.path("main.comp"));
    CHECK(ShaderCompiler(cache).compile(source)->reflection.workgroup[0].size == size);
    CHECK(lasting.compile(source)->reflection.workgroup[0].size == size);
  }
}

TEST_CASE("the disk cache misses on any damage, and copes with a folder that it cannot use") {
  const TemporaryFolder folder;
  const DiskCache cache(folder.root());
  const Digest key = Digest().add("key");
  const Bytes payload{1, 2, 3, 4, 5};
  REQUIRE(cache.store(key, payload));
  CHECK(cache.load(key) == payload);
  const std::string whole = folder.read(key.hex());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    folder.write(key.hex(), whole.substr(0, at));
    CHECK(!cache.load(key));
    folder.write(key.hex(), whole.substr(0, at) + static_cast<char>(whole[at] ^ 1) + whole.substr(at + 1));
    CHECK(!cache.load(key));
  }
  const Digest other = Digest().add("other");
  folder.write(other.hex(), whole);
  CHECK(!cache.load(other));

  const DiskCache blocked(folder.path(key.hex()) / "under a file");
  CHECK(!blocked.store(key, payload));
  CHECK(!blocked.load(key));
}

}  // namespace
}  // namespace gpuc::test

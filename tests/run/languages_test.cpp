#include "oracles/assembler.hpp"
#include "run/run_sandbox.hpp"
#include "shader/glsl.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

// The registers b0, t0 and u0 all have the binding 0.
constexpr std::string_view hlsl = R"(
cbuffer Settings : register(b0) { float2x3 m; };
float shift;
StructuredBuffer<float3> x : register(t0);
RWStructuredBuffer<float2> y : register(u0);
RWStructuredBuffer<float2> z : register(u1);
Texture2D<float4> picture : register(t1);
SamplerState how : register(s0);
RWTexture2D<float4> copy : register(u2);

[numthreads(2, 1, 1)]
void Project(uint3 id : SV_DispatchThreadID) {
  y[id.x] = mul(m, x[id.x]) + shift;
  z[id.x] = -y[id.x];
}

[numthreads(4, 4, 1)] void Copy(uint3 id : SV_DispatchThreadID) {
  copy[id.xy] = picture.SampleLevel(how, (id.xy + 0.5) / 6, 0);
}
)";

std::string changed(std::string_view text, std::string_view from, const std::string& to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

TEST_SUITE("device") {
  TEST_CASE("HLSL binds by name whatever its registers, with matrices row by row") {
    const RunSandbox box;
    if (!prepare_with_numpy(box, R"(
x, m = random.normal(size=(9, 3)), np.arange(6).reshape(2, 3)
save(x=x, y=x @ m.T + 0.5, z=-x @ m.T - 0.5)
)"))
      return;
    box.write("k.hlsl", "\xef\xbb\xbf" + std::string(hlsl));
    const std::string words = " --in x=x.npy --expect y=y.npy --expect z=z.npy --set m=0,1,2,3,4,5 --set shift=0.5";
    box.check_matches("k.hlsl --entry Project --emit-spirv k.spv" + words);
    box.check_matches("k.spv" + words);
    box.check_refused("k.hlsl" + words, "choose one with --entry: Project, Copy");
    box.check_refused("k.hlsl --entry main" + words, "no entry point 'main'");

    box.write("in.png", Picture::random({6, 6, 4}).file("png"));
    box.write("k.comp", hlsl);
    box.check_matches(
        "k.comp --language hlsl --entry Copy --in picture=in.png --expect copy=in.png --sampler how=nearest");
    box.write("k.hlsl", changed(hlsl, "+ shift", "+ typo"));
    box.check_refused("k.hlsl --entry Project", "k.hlsl:13");
  }

  TEST_CASE("HLSL has raw buffers, packed constants that kernels share, and images of three channels") {
    const RunSandbox box;
    if (!prepare_with_numpy(box, R"(
x = random.normal(size=6).astype(np.float32)
np.save('x.npy', x); np.save('y.npy', x * 2 + 9); np.save('wide.npy', x.astype(np.float64))
)"))
      return;
    box.write("k.compute", R"(#pragma kernel Scale
cbuffer C { float w[2]; float after; float grey; };
ByteAddressBuffer x;
RWByteAddressBuffer y;
RWTexture2D<float3> rgb;
[numthreads(1, 1, 1)] void Scale(uint i : SV_DispatchThreadID) {
  y.Store(4 * i, asuint(asfloat(x.Load(4 * i)) * w[1] + after));
}
[numthreads(1, 1, 1)] void Fill(uint2 id : SV_DispatchThreadID) { rgb[id] = grey; }
)");
    const std::string scale = "k.compute --entry Scale --set w=1,2 --expect y=y.npy ";
    box.check_matches(scale + "--in x=x.npy --set after=9");
    box.check_refused(scale + "--in x=x.npy", "'after' has no value");
    box.check_refused(scale + "--in x=wide.npy --set after=9", "needs f32, i32 or u32");
    box.printed("k.compute --entry Fill --set grey=1 --grid 3x2 --out rgb=rgb.png");
    CHECK(std::ranges::count(load(box, "rgb.png").values, 1.0) == 3 * 2 * 4);
  }

  TEST_CASE("no output replaces a kernel or another output, and SPIR-V replaces no input") {
    const RunSandbox box;
    const std::string kernel = read_file(source_folder() / "samples/kernels/saxpy.comp");
    box.write("k.comp", kernel);
    box.write("x.csv", "1\n2\n");
    const std::string words = "k.comp --set alpha=1 --in x=x.csv ";
    box.check_refused(words + "--out y=y.csv --emit-spirv ./k.comp", "also an input", 2);
    box.check_refused(words + "--out y=y.csv --emit-spirv x.csv", "also an input", 2);
    box.check_refused(words + "--out y=k.comp --format csv", "also an input", 2);
    box.check_refused(words + "--out y=o.npz:y --out z=./o.npz:z", "two outputs", 2);
    CHECK(box.read("k.comp") == kernel);
    CHECK(box.read("x.csv") == "1\n2\n");
  }

  TEST_CASE("a picture of grey and alpha comes back from an image of four channels") {
    const RunSandbox box;
    box.write("in.png", Picture::random({5, 4, 2}).file("png"));
    box.write("k.comp", "layout(binding = 0, rgba8) uniform image2D picture; void main() {}");
    box.check_matches("k.comp --in picture=in.png --expect picture=in.png");
  }

  TEST_CASE("SPIR-V binds only what its entry point uses, by name or number, and has its indices clamped") {
    const RunSandbox box;
    box.write("k.spv", assemble_spirv(std::string(two_entry_points)));
    box.write("x.csv", "1,2,3.5\n");
    CHECK(box.printed("k.spv --entry scale --inout data=x.csv,- --set gain=2") == "2,4,7\n");
    CHECK(box.printed("k.spv --entry scale --inout 1=x.csv,- --set 3.0=4") == "4,8,14\n");
    CHECK(box.printed("k.spv --entry stray --out 2=-:f32:2") == "7\n7\n");
    box.write("linked.spv", assemble_spirv(changed(two_entry_points, "OpName", "OpSource GLSL 450\nOpName")));
    CHECK(box.printed("linked.spv --entry stray --out 2=-:f32:1") == "7\n");
    box.check_refused("k.spv", "choose one with --entry: scale, stray");
    box.check_refused("k.spv --entry stray -D A", "no macros", 2);
  }

  TEST_CASE("SPIR-V that is damaged, or needs too much, never reaches the driver") {
    const RunSandbox box;
    const auto check = [&](const std::string& module, const std::string& cause, int status = 1) {
      box.write("k.spv", module);
      box.check_refused("k.spv --entry stray --out 2=y.npy:f32:2", cause, status);
    };
    const std::string good = assemble_spirv(std::string(two_entry_points));
    check("", "not SPIR-V");
    check(good.substr(0, good.size() - 2), "cut short");
    check(good.substr(0, good.size() - 8), "not valid SPIR-V");
    check(std::string(good).replace(5, 1, "\6"), "SPIR-V 1.6");
    check(good + std::string(16 << 20, '\0'), "at most 16 MiB");
    check(assemble_spirv(changed(two_entry_points, "OpStore %14 %16", "OpStore %14 %13")), "not valid SPIR-V");
    check(assemble_spirv("OpCapability SparseResidency" + std::string(two_entry_points)), "which this shader uses", 3);
    std::string nested = "%t0 = OpTypeArray %float %two\n";
    for (int i = 0; i < 300; ++i)
      nested += "%t" + std::to_string(i + 1) + " = OpTypeArray %t" + std::to_string(i) + " %two\n";
    check(assemble_spirv(changed(two_entry_points, "%both =", nested + "%both =")), "nested more than 255 deep");
    CHECK(!box.exists("y.npy"));
  }

  TEST_CASE("a long loop in SPIR-V gives the right answer, or an error, and constants go by their ids") {
    const RunSandbox box;
    box.write("k.comp", R"(layout(local_size_x_id = 0) in;
      layout(set = 9, binding = 3) buffer N { uint n; uint limit; };
      void main() { for (uint i = 0; i < limit; i++) atomicAdd(n, 1); })");
    box.printed("k.comp --emit-spirv k.spv");
    CHECK(box.printed("k.spv --out n=- --set limit=10 --set 0=3") == "30\n");
    const Outcome outcome = box.attempt("k.spv --out n=- --set limit=100000");
    CHECK((outcome.out == "100000\n") != (outcome.status == 1 && outcome.err == Holding{"65535 iterations"}));
  }

  TEST_CASE("GLSL for OpenGL may have loose uniforms, no bindings, and one number for several kinds") {
    if (!takes_loose_uniforms()) return skip("this shaderc takes no uniforms outside blocks");
    const RunSandbox box;
    box.write("k.comp", R"(#version 430
      layout(local_size_x = 1) in;
      uniform vec2 line;
      uniform bool negates;
      uniform int turn;
      layout(binding = 0, r32f) uniform image2D x;
      layout(binding = 0) uniform U { float extra; };
      layout(std430, binding = 0) buffer Y { float y[]; };
      buffer Z { float z; };
      void main() {
        uint i = gl_GlobalInvocationID.x;
        y[i] += (negates ? -1 : 1) * (line.x * imageLoad(x, ivec2(i, 0)).r + line.y) * turn + extra + z;
      })");
    box.write("x.csv", "1,2,3\n");
    const std::string words =
        "k.comp --in x=x.csv --out y=- --set line=2,1 --set extra=0.5 --set z=100 --repeat 4 --counter turn";
    CHECK(box.printed(words + " --set negates=true") == "384,372,360\n");
    box.check_refused(words, "'negates' has no value");
  }
}

}  // namespace
}  // namespace gpuc::test

// Shaders in the forms that gpuc reads for itself.

#include "fuzz/target.hpp"
#include "oracles/assembler.hpp"
#include "shader/array_sizes.hpp"
#include "shader/reflection.hpp"
#include "shader/spirv_file.hpp"
#include "shader/spirv_module.hpp"
#include "shader/spirv_passes.hpp"
#include "shader/zero_declarations.hpp"
#include "view/export_file.hpp"
#include "view/translation.hpp"

namespace gpuc::fuzz {
namespace {

// All that happens to a module on its way to a driver.
void spirv(std::string_view input) {
  for (const char* entry : {"scale", "stray"}) {
    const std::vector<std::uint32_t> loaded = load_spirv(bytes_of(input), entry);
    const std::size_t buffers = reflect(loaded).buffers.size();
    variable_sizes_of(loaded, {});
    const std::vector<std::uint32_t> checked = with_final_loop(loaded);
    const Reflection reflection = reflect(checked);
    require(reflection.buffers.size() == buffers + 1, "the check on loops adds one buffer");
    const std::vector<std::uint32_t> words =
        with_clamped_indices(preserving_special_values(with_bindings_in_order(checked, reflection), {32}));
    try {
      validate_spirv(words);
    } catch (const Error& error) {
      require(false, (std::string("a valid module stays valid: ") + error.what()).c_str());
    }
  }
}

void shadertoy_export(std::string_view input) {
  const view::Project project = view::parse_export({"folder/export.json", std::string(input)}, {});
  for (std::size_t pass = 0; pass < project.passes.size(); ++pass) {
    if (!project.passes.at(pass)) continue;
    with_declarations_initialised(view::as_compute_shader(project, pass).source.text);
    for (const view::Channel& channel : project.passes.at(pass)->channels) {
      if (channel.kind != view::Channel::Kind::Picture) continue;
      require(std::filesystem::path(channel.path).parent_path() == "folder", "a picture lies beside the export");
    }
  }
}

std::vector<std::string> shadertoy_export_seeds() {
  return {R"({"Shader": {"renderpass": [
    {"type": "common", "code": "float fma(float a) { return a; }"},
    {"type": "buffer", "name": "Buf A", "outputs": [{"id": 257}], "code": "mainImage", "inputs": [
      {"channel": 0, "ctype": "buffer", "id": 257, "sampler": {"filter": "nearest", "wrap": "repeat"}}]},
    {"type": "image", "inputs": [{"channel": 3, "type": "texture", "filepath": "/media/../a.png"}],
     "code": "uniform highp vec2 u_resolution, b; layout(location = 0) out vec4 c;\nuniform sampler2D u_tex0;\nvoid main() { for (float i, a[2];;); }"}]}})"};
}

}  // namespace

std::vector<Target> shader_targets() {
  return {{"spirv", spirv, [] { return std::vector{test::assemble_spirv(std::string(test::two_entry_points))}; }},
          {"shadertoy", shadertoy_export, shadertoy_export_seeds}};
}

}  // namespace gpuc::fuzz

// Compiles the fixed shaders when gpuc is built, so that its first run need not. It writes them as C++ to the file that
// it is given. A shader that is not listed here is compiled when it is first used.

#include <fstream>
#include <iostream>

#include <fmt/core.h>

#include "base/error.hpp"
#include "shader/compiler.hpp"

namespace gpuc {
namespace {

struct Variant {
  std::string name;
  std::vector<Define> defines = {};  ///< In the order that the code which runs the shader gives them.
};

std::vector<Variant> fixed_shaders() {
  std::vector<Variant> all;
  for (const char* name : {"jpeg/decode/synchronise",
                           "jpeg/decode/locate",
                           "jpeg/decode/blocks",
                           "jpeg/decode/coefficients",
                           "jpeg/decode/colour",
                           "jpeg/encode/colour",
                           "jpeg/encode/blocks",
                           "jpeg/encode/join",
                           "jpeg/encode/stuff",
                           "jpeg/encode/count_dc",
                           "png/filter",
                           "png/code",
                           "yuv/to_rgb",
                           "yuv/from_rgb",
                           "compare/similarity",
                           "matmul/split/sample",
                           "matmul/split/scan",
                           "matmul/split/summarise",
                           "matmul/modular/survey",
                           "pendulum/advance",
                           "pendulum/draw"})
    all.push_back({name});
  for (const char* name : {"jpeg/encode/join", "jpeg/encode/stuff"}) all.push_back({name, {{"WRITES"}}});
  all.push_back({"jpeg/encode/blocks", {{"COUNTS"}}});
  for (const char* type : {"uint", "uvec4"}) all.push_back({"jpeg/sums", {{"SUM", type}}});
  for (const char* type : {"F32", "F64", "F16", "BF16", "I8", "I32", "I64"}) {
    for (const char* name : {"matmul/plain", "matmul/dot"}) all.push_back({name, {{type}}});
  }
  for (const char* type : {"F32", "F64", "I32", "I64"}) all.push_back({"matmul/gather", {{type}}});
  for (const char* type : {"F16", "BF16", "I8"}) all.push_back({"matmul/tensor", {{"CHUNK_WORDS", "4"}, {type}}});
  for (const char* name : {"matmul/split/pack", "matmul/split/product"}) all.push_back({name, {{"F16"}}});
  for (const char* name : {"matmul/halves/probe", "matmul/halves/pack", "matmul/halves/product"}) {
    for (const char* type : {"F16", "BF16"}) all.push_back({name, {{type}}});
  }
  for (const char* name : {"matmul/int8/pack", "matmul/int8/product", "matmul/modular/product"})
    all.push_back({name, {{"CHUNK_WORDS", "4"}, {"I8"}}});
  for (const char* name : {"matmul/modular/residues", "matmul/modular/rebuild"})
    all.push_back({name, {{"CHUNK_WORDS", "4"}, {"F64"}}});
  for (const char* type : {"F32", "F64"}) all.push_back({"matmul/modular/rate", {{type}}});
  for (const char* name : {"pendulum/advance", "pendulum/draw"}) all.push_back({name, {{"DOUBLE"}}});
  return all;
}

// An old SDK cannot compile the shaders for tensor cores, and a program that is built with one never asks for them.
std::string row_for(const Variant& variant) {
  const ShaderSource source = ShaderSource::embedded(variant.name + ".comp");
  try {
    const auto [name, bytes] = ShaderCompiler::precompile(source, variant.defines);
    std::string literal;
    for (const std::uint8_t byte : bytes) literal += fmt::format("\\{:o}", byte);
    return fmt::format("    {{\"{}\", {{\"{}\", {}}}}},\n", name, literal, bytes.size());
  } catch (const Error& error) {
    std::cerr << "not precompiled: " << error.what() << '\n';
    return {};
  }
}

bool write_table(const char* path) {
  std::ofstream file(path);
  file << "#include \"base/embedded.hpp\"\nnamespace gpuc {\nstd::span<const EmbeddedFile> precompiled_shaders() {\n"
       << "  static constexpr EmbeddedFile files[] = {\n";
  for (const Variant& variant : fixed_shaders()) file << row_for(variant);
  file << "  };\n  return files;\n}\n}\n";
  return file.flush().good();
}

}  // namespace
}  // namespace gpuc

int main(int count, char** arguments) try {
  return count == 2 && gpuc::write_table(arguments[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include "calc/glsl.hpp"

#include <fmt/format.h>

#include "formats/element.hpp"

namespace gpuc::calc {

// The inputs' no-data values come first, and then the expression's numbers in the order of its nodes.
std::string glsl_of(const Formula& formula) {
  std::string buffers;
  std::string loads;
  std::string steps;
  for (std::size_t i = 0; i < formula.operands.size(); ++i) {
    const DType dtype = formula.operands[i].raster->info().dtype;
    const std::size_t size = size_of(dtype);
    buffers += fmt::format(
        "layout(binding = {0}) readonly buffer Input{1} {{ {2} words{1}[]{3}; }};\nreal4 input{1};\n", 3 + i, i,
        size == 1   ? "uint"
        : size == 2 ? "uvec2"
                    : "uvec4",
        size == 8 ? "[2]" : "");
    loads += fmt::format("  input{0} = from_{1}(words{0}[quad]);\n", i, name_of(dtype));
    if (formula.operands[i].nodata)
      steps += fmt::format("  has_data = has_data && !matches(input{0}[lane], constants[{0}]);\n", i);
  }

  std::size_t constants = formula.operands.size();
  for (std::size_t i = 0; const Node& node : formula.expression.nodes) {
    std::string value;
    if (const auto* call = std::get_if<Call>(&node.what)) {
      std::array<std::string, 3> names;
      std::ranges::transform(call->arguments, names.begin(),
                             [](std::size_t index) { return fmt::format("v{}", index); });
      value = fmt::format(fmt::runtime(call->operation->glsl), names[0], names[1], names[2]);
    } else if (const auto* input = std::get_if<InputIndex>(&node.what)) {
      value = fmt::format("input{}[lane]", input->index);
    } else {
      value = fmt::format("constants[{}]", constants++);
    }
    steps += fmt::format("  precise real v{} = {};\n", i++, value);
  }
  return fmt::format(
      "#version 460\n#include \"calc/prelude.glsl\"\n{}void load_inputs(uint quad) {{\n{}}}\n"
      "real evaluate(uint lane, out bool has_data) {{\n  has_data = true;\n{}  return v{};\n}}\n#include "
      "\"calc/main.glsl\"\n",
      buffers, loads, steps, formula.expression.result);
}

std::vector<double> constants_of(const Formula& formula) {
  std::vector<double> constants;
  for (const auto& [raster, nodata] : formula.operands) {
    // A file holds its no-data value rounded to its own type.
    const double value = nodata.value_or(0);
    const DType dtype = raster->info().dtype;
    constants.push_back(dtype == DType::F32   ? static_cast<float>(value)
                        : dtype == DType::F16 ? Half(value).value()
                                              : value);
  }
  for (const Node& node : formula.expression.nodes) {
    if (const auto* number = std::get_if<double>(&node.what)) constants.push_back(*number);
  }
  return constants;
}

}  // namespace gpuc::calc

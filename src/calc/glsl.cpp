#include "calc/glsl.hpp"

#include <bit>
#include <cmath>

#include <fmt/format.h>

namespace gpuc::calc {
namespace {

// Each also names a family of functions in shaders/calc/: to_int() converts, and int_from() reads a constant.
std::string_view glsl_name(Type type) {
  return std::array{"int", "Long", "float", "double"}.at(static_cast<std::size_t>(type));
}

void append_constant(std::vector<std::uint32_t>& words, const Literal& literal, Type type) {
  Integer bits = literal.whole.value_or(0);
  if (type == Type::F32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(literal.real));
  if (type == Type::F64) bits = std::bit_cast<std::uint64_t>(literal.real);
  for (int word = 0; word < 4; ++word) words.push_back(static_cast<std::uint32_t>(bits >> 32 * word));
}

// Step i is the variable v<i>, with its state in s<i> if it has one.
class KernelWriter {
 public:
  explicit KernelWriter(const Formula& formula) : formula_(formula) {
    for (const Operand& operand : formula.operands) {
      input_of_operand_.push_back(declare_input(operand.array.info().dtype));
      if (operand.array.info().mask) declare_input(DType::U8);
    }
    for (std::size_t i = 0; i < formula.steps.size(); ++i) write_step(i);
  }

  std::string text() const {
    const std::size_t last = formula_.steps.size() - 1;
    const Step& result = formula_.result();
    return fmt::format(
        "#version 460\n#define Result {0}\n#define RESULT_IS_{0}\n{1}#include \"calc/prelude.glsl\"\n{2}"
        "void load_inputs(uint quad) {{\n{3}}}\n"
        "Result evaluate(uint lane, out uint state) {{\n{4}  state = {5};\n  return v{6};\n}}\n"
        "#include \"calc/main.glsl\"\n",
        glsl_name(result.type), result.has_state() ? "#define HAS_STATE\n" : "", buffers_, loads_, steps_,
        state_of(last), last);
  }

  // There is always one, since a buffer cannot be empty.
  std::vector<std::uint32_t> constants = std::vector<std::uint32_t>(4);

 private:
  std::size_t declare_input(DType dtype) {
    const std::size_t size = size_of(dtype);
    const std::string_view words = size == 1 ? "uint" : size == 2 ? "uvec2" : "uvec4";
    buffers_ +=
        fmt::format("layout(binding = {0}) readonly buffer Input{1} {{ {2} words{1}[]{3}; }};\n{4}4 input{1};\n",
                    3 + inputs_, inputs_, words, size == 8 ? "[2]" : "", glsl_name(type_for(dtype)));
    loads_ += fmt::format("  input{0} = from_{1}(words{0}[quad]);\n", inputs_, name_of(dtype));
    return inputs_++;
  }

  std::string constant(const Literal& literal, Type type) {
    append_constant(constants, literal, type);
    return fmt::format("{}_from(constants[{}])", glsl_name(type), constants.size() / 4 - 1);
  }

  std::string state_of(std::size_t step) const {
    return formula_.steps[step].has_state() ? fmt::format("s{}", step) : "DATA";
  }

  struct Code {
    std::string value;
    std::string state = "DATA";
  };

  Code load(const InputIndex& input, Type type) {
    const Operand& operand = formula_.operands[input.index];
    const std::size_t number = input_of_operand_[input.index];
    const std::string value = fmt::format("input{}[lane]", number);
    std::string is_gap = operand.array.info().mask ? fmt::format("input{}[lane] == 0", number + 1) : "false";
    if (const std::optional<Literal> marker = marker_of(operand))
      is_gap += fmt::format(" || matches({}, {})", value, constant(*marker, type));
    return {value, is_gap + " ? GAP : DATA"};
  }

  Code apply(const Step::Application& application) const {
    std::array<std::string, 3> v;
    std::array<std::string, 3> s{"DATA", "DATA", "DATA"};
    for (std::size_t i = 0; i < application.arguments.size(); ++i) {
      v.at(i) = fmt::format("v{}", application.arguments[i]);
      s.at(i) = state_of(application.arguments[i]);
    }
    const std::string_view form = application.on_integers ? application.on_integers->glsl : application.operation->glsl;
    const std::string value = fmt::format(fmt::runtime(form), v[0], v[1], v[2]);
    switch (gap_rule_of(*application.operation)) {
      case GapRule::Chooses:
        return {value, fmt::format("max({}, truth({}) ? {} : {})", s[0], v[0], s[1], s[2])};
      case GapRule::Skips:
        return {fmt::format("{} == GAP ? {} : {} == GAP ? {} : {}", s[0], v[1], s[1], v[0], value),
                fmt::format("{0} == GAP ? {1} : {1} == GAP ? {0} : max({0}, {1})", s[0], s[1])};
      case GapRule::IsNan:
        return {fmt::format("{} == GAP ? {} : {}", s[0], application.operation->reference({NAN}), value),
                fmt::format("{0} == GAP ? DATA : {0}", s[0])};
      case GapRule::Spreads:
        break;
    }
    return {value, fmt::format("max(max({}, {}), max({}, take_overflow()))", s[0], s[1], s[2])};
  }

  void write_step(std::size_t index) {
    const Step& step = formula_.steps[index];
    Code code;
    if (const auto* literal = std::get_if<Literal>(&step.what)) {
      code = {constant(*literal, step.type)};
    } else if (const auto* input = std::get_if<InputIndex>(&step.what)) {
      code = load(*input, step.type);
    } else if (const auto* conversion = std::get_if<Step::Conversion>(&step.what)) {
      code = {fmt::format("to_{}(v{})", glsl_name(step.type), conversion->from), state_of(conversion->from)};
    } else {
      code = apply(std::get<Step::Application>(step.what));
    }
    steps_ += fmt::format("  {}{} v{} = {};\n", is_whole(step.type) ? "" : "precise ", glsl_name(step.type), index,
                          code.value);
    if (step.has_state()) steps_ += fmt::format("  uint s{} = {};\n", index, code.state);
  }

  const Formula& formula_;
  std::vector<std::size_t> input_of_operand_;
  std::size_t inputs_ = 0;
  std::string buffers_;
  std::string loads_;
  std::string steps_;
};

}  // namespace

std::string glsl_of(const Formula& formula) { return KernelWriter(formula).text(); }

std::vector<std::uint32_t> constants_of(const Formula& formula) { return KernelWriter(formula).constants; }

std::vector<Array> inputs_of(const Formula& formula) {
  std::vector<Array> inputs;
  for (const Operand& operand : formula.operands) {
    inputs.push_back(operand.array.values());
    if (operand.array.info().mask) inputs.push_back(*operand.array.info().mask);
  }
  return inputs;
}

}  // namespace gpuc::calc

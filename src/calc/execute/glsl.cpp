#include "calc/execute/glsl.hpp"

#include <bit>
#include <cmath>

#include <fmt/format.h>

namespace gpuc::calc {
namespace {

// Each also names a family of functions in shaders/calc/: to_int() converts, and int_from() reads a constant.
std::string_view glsl_name(Type type) {
  return std::array{"int", "Long", "float", "double"}.at(static_cast<std::size_t>(type));
}

// Whether its four cells of a quad are one aligned load.
bool lies_in_quads(const Tile& tile, const Shape& shape) {
  const std::size_t end = tile.offset + round_up(element_count(shape), 4);
  const auto reaches_end = [&](const Array& array) { return element_count(array.shape()) >= end; };
  return tile.is_dense(shape) && tile.offset % 4 == 0 && reaches_end(tile.block.values) &&
         (!tile.block.flags || reaches_end(*tile.block.flags));
}

// Step i is the variable v<i>, with its state in s<i> if it has one.
class PrologueWriter {
 public:
  PrologueWriter(const Domain& domain, bool by_quads)
      : domain_(domain), steps_(domain.fused->steps), by_quads_(by_quads) {}

  Prologue write() && {
    for (std::size_t i = 0; i < steps_.size(); ++i) write_step(i);
    const std::size_t last = steps_.size() - 1;
    const std::string head =
        by_quads_
            ? fmt::format("void load_quad(uint quad) {{\n{}}}\nResult evaluate(uint cell, uint lane, out uint state)",
                          quad_loads_)
            : "Result value_at(uint cell, out uint state)";
    prologue_.text = fmt::format(
        "#version 460\n#define Result {0}\n#define RESULT_IS_{0}\n#define STATE_OF_NOTHING {1}\n"
        "#include \"calc/prelude.glsl\"\n{2}{3} {{\n{4}  state = {5};\n  return v{6};\n}}\n",
        glsl_name(steps_[last].type), steps_[last].may_be_gap ? "GAP" : "DATA", buffers_, head, body_, state_of(last),
        last);
    return std::move(prologue_);
  }

 private:
  // Two numbers, as a constant's x and y. They wrap as the strides of a Tile do.
  std::string pair(std::size_t x, std::size_t y) {
    std::vector<std::uint32_t>& words = prologue_.constants;
    words.insert(words.end(), {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), 0, 0});
    return fmt::format("constants[{}]", words.size() / 4 - 1);
  }

  // Of `cell`, in the tile's block.
  std::string place_in(const Tile& tile) {
    std::string place = pair(tile.offset, 0) + ".x";
    if (tile.is_dense(domain_.shape)) return place + " + cell";
    const std::vector<Tile::Axis> axes = tile.merged_axes(domain_.shape);
    std::string position = "cell";
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::string axis = pair(axes[i].length, axes[i].stride);
      const std::string along = i + 1 < axes.size() ? fmt::format("{} % {}.x", position, axis) : position;
      if (axes[i].stride != 0) place += fmt::format(" + {} * {}.y", along, axis);
      position += fmt::format(" / {}.x", axis);
    }
    return place;
  }

  // Gives the expression for the element at `place`, which is the number of a quad if `in_quads`.
  std::string declare_input(const Array& array, const std::string& place, bool in_quads) {
    constexpr std::size_t first_binding = 4;
    const std::size_t number = prologue_.inputs.size();
    const std::size_t size = size_of(array.dtype());
    const std::string_view dtype = name_of(array.dtype());
    prologue_.inputs.push_back(array);
    const std::size_t words = in_quads ? std::min<std::size_t>(size, 4) : ceil_div(size, 4);
    buffers_ += fmt::format("layout(binding = {0}) restrict readonly buffer Input{1} {{ {2} words{1}[]{3}; }};\n",
                            first_binding + number, number, words == 1 ? "uint" : fmt::format("uvec{}", words),
                            in_quads && size == 8 ? "[2]" : "");
    if (!in_quads) return fmt::format("element_{0}(words{1}[{2} / {3}], {2})", dtype, number, place, ceil_div(4, size));
    buffers_ += fmt::format("{}4 quad{};\n", glsl_name(type_for(array.dtype())), number);
    quad_loads_ += fmt::format("  quad{0} = from_{1}(words{0}[{2}]);\n", number, dtype, place);
    return fmt::format("quad{}[lane]", number);
  }

  std::string constant(const Literal& literal, Type type) {
    append_constant(prologue_.constants, literal, type);
    return fmt::format("{}_from(constants[{}])", glsl_name(type), prologue_.constants.size() / 4 - 1);
  }

  std::string state_of(std::size_t step) const { return steps_[step].has_state() ? fmt::format("s{}", step) : "DATA"; }

  struct Code {
    std::string value;
    std::string state = "DATA";
  };

  Code load(std::size_t number, Type type) {
    const Leaf& leaf = domain_.fused->leaves[number];
    const Tile& tile = domain_.tiles[number];
    const bool in_quads = by_quads_ && lies_in_quads(tile, domain_.shape);
    std::string place = fmt::format("place{}", number);
    if (in_quads) {
      place = tile.offset == 0 ? "quad" : pair(tile.offset / 4, 0) + ".x + quad";
    } else {
      body_ += fmt::format("  uint {} = {};\n", place, place_in(tile));
    }
    const std::string value = declare_input(tile.block.values, place, in_quads);
    const std::string flag = tile.block.flags ? declare_input(*tile.block.flags, place, in_quads) : "";
    if (leaf.flags == Leaf::Flags::States) {
      const std::string unsigned_value = fmt::format("{0} == PAST_I64 ? Long({1}.xy, 0) : {1}", flag, value);
      return {type == Type::Long ? unsigned_value : value, fmt::format("{0} == PAST_I64 ? DATA : uint({0})", flag)};
    }
    std::string is_gap = leaf.flags == Leaf::Flags::Mask ? flag + " == 0" : "false";
    if (leaf.marker) is_gap += fmt::format(" || matches({}, {})", value, constant(*leaf.marker, type));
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
    const Step& step = steps_[index];
    Code code;
    if (const auto* literal = std::get_if<Literal>(&step.what)) {
      code = {constant(*literal, step.type), literal->is_gap ? "GAP" : "DATA"};
    } else if (const auto* input = std::get_if<InputIndex>(&step.what)) {
      code = load(input->index, step.type);
    } else if (const auto* conversion = std::get_if<Step::Conversion>(&step.what)) {
      code = {fmt::format("to_{}(v{})", glsl_name(step.type), conversion->from), state_of(conversion->from)};
    } else {
      code = apply(std::get<Step::Application>(step.what));
    }
    body_ += fmt::format("  {}{} v{} = {};\n", is_whole(step.type) ? "" : "precise ", glsl_name(step.type), index,
                         code.value);
    if (step.has_state()) body_ += fmt::format("  uint s{} = {};\n", index, code.state);
  }

  const Domain& domain_;
  const std::vector<Step>& steps_;
  bool by_quads_;
  Prologue prologue_{.constants = std::vector<std::uint32_t>(4)};  // A buffer cannot be empty.
  std::string buffers_;
  std::string quad_loads_;
  std::string body_;
};

}  // namespace

Prologue prologue_of(const Domain& domain, bool by_quads) { return PrologueWriter(domain, by_quads).write(); }

void append_constant(std::vector<std::uint32_t>& words, const Literal& literal, Type type) {
  Integer bits = literal.whole.value_or(0);
  if (type == Type::F32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(literal.real));
  if (type == Type::F64) bits = std::bit_cast<std::uint64_t>(literal.real);
  for (int word = 0; word < 4; ++word) words.push_back(static_cast<std::uint32_t>(bits >> 32 * word));
}

}  // namespace gpuc::calc

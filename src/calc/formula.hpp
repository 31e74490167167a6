#pragma once

#include "array/annotated.hpp"
#include "calc/expression.hpp"

namespace gpuc::calc {

/// How a value is held. A Short is 32 bits, and serves where Bounds show that to be enough. A Long has integer_limits.
enum class Type { Short, Long, F32, F64 };

constexpr bool is_whole(Type type) { return type == Type::Short || type == Type::Long; }

/// What else a cell's value may be. Where states meet, the greater wins. The same as in shaders/calc/prelude.glsl.
enum class State : std::uint8_t {
  Data,
  Overflow,  ///< It passed integer_limits, or was a negative power or shift. That matters only if it reaches the
             ///< result.
  Gap,
  PastI64,  ///< Only in stored results: data, whose 64 bits are to be read as unsigned.
};

/// One value of a formula.
struct Step {
  struct Conversion {
    std::size_t from;
  };
  struct Application {
    const Operation* operation;
    const IntegerOperation* on_integers;  ///< Null if it works on floats.
    std::vector<std::size_t> arguments;   ///< Earlier steps, of one type, but for the condition of where().
  };

  std::variant<Literal, InputIndex, Conversion, Application, ArrayOperation> what;
  Type type = Type::F32;
  Bounds bounds = {};  ///< If it is whole.
  bool may_be_gap = false;
  bool may_overflow = false;
  Shape shape = {};
  /// A piece of it should have a multiple of this length along each axis, to suit a file's tiles or a matrix product.
  /// Empty if any will do.
  Shape grain = {};
  /// It cuts its own work into pieces, so a piece of whatever uses it need leave room only for its result.
  bool splits_itself = false;

  bool has_state() const { return may_be_gap || may_overflow; }
  /// Whether its stored cells come with a state each.
  bool stores_states() const { return has_state() || type == Type::Long; }

  /// Null unless it is that array operation.
  template <class What>
  const What* as() const {
    const auto* operation = std::get_if<ArrayOperation>(&what);
    return operation ? std::get_if<What>(&operation->what) : nullptr;
  }
  /// Of an array operation.
  std::size_t argument(std::size_t number = 0) const { return std::get<ArrayOperation>(what).arguments.at(number); }
};

struct Operand {
  AnnotatedArray array;
  std::optional<double> nodata = {};  ///< In place of the raster's own marker. Its mask counts besides.
  Shape grain = {};                   ///< As a Step's.
};

/// An expression with its inputs, and a type for every step. The last step is the result.
struct Formula {
  std::vector<Step> steps;
  std::vector<Operand> operands;

  const Step& result() const { return steps.back(); }
  const Shape& shape() const { return result().shape; }
  bool needs_f64() const;

  /// The same, with its result converted.
  Formula converted_to(Type type) const;
};

/// The type in which an input's elements are loaded.
Type type_for(DType dtype);

/// The type in which a step's values are stored.
DType stored_dtype(Type type);

/// An operand's marker in that type. Nothing if no element could be it.
std::optional<Literal> marker_of(const Operand& operand);

}  // namespace gpuc::calc

#include "calc/cells.hpp"

#include <cmath>

#include "calc/glsl.hpp"
#include "formats/element.hpp"

namespace gpuc::calc {
namespace {

std::vector<double> numbers_in(ByteView elements, DType dtype) {
  std::vector<double> numbers;
  with_element(dtype, [&]<class Element>(Element) {
    for (const Element element : view_as<Element>(elements)) numbers.push_back(static_cast<double>(number_of(element)));
  });
  return numbers;
}

double worst_error(const Formula& formula, std::size_t first, const std::vector<double>& results) {
  std::vector<std::vector<double>> columns;
  for (const Operand& operand : formula.operands) {
    Bytes elements(results.size() * size_of(operand.raster->info().dtype));
    operand.raster->read(first, elements);
    columns.push_back(numbers_in(elements, operand.raster->info().dtype));
  }
  const std::vector<double> constants = constants_of(formula);
  std::vector<double> inputs(columns.size());
  double worst = 0;
  for (std::size_t cell = 0; cell < results.size(); ++cell) {
    bool has_data = true;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = columns[i][cell];
      if (formula.operands[i].nodata &&
          (inputs[i] == constants[i] || (std::isnan(inputs[i]) && std::isnan(constants[i]))))
        has_data = false;
    }
    double scale = 0;
    const double wanted = has_data ? evaluate(formula.expression, inputs, formula.type, scale) : NAN;
    if (results[cell] == wanted || (std::isnan(results[cell]) && std::isnan(wanted))) continue;
    const double error = std::abs(results[cell] - wanted) / std::max(scale, 1e-30);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

}  // namespace

Ending storing(const Formula& formula, std::optional<double> nodata, bool rounds) {
  Ending ending{{{"STORES"}},
                packed(std::array{nodata.value_or(NAN)}, formula.type),
                [size = size_of(formula.type)](std::size_t cells) { return cells * size; }};
  if (rounds) ending.defines.push_back({"ROUNDS"});
  return ending;
}

Ending painting(const Context& gpu, const ColourMap& map, std::array<double, 2> range) {
  Bytes settings;
  for (int level = 0; level < 256; ++level) {
    append(settings, map.at(level / 255.0));
    settings.push_back(255);
  }
  append(settings, packed(range, wide_type(gpu)));
  return {{{"PAINTS"}}, std::move(settings), [](std::size_t cells) { return 4 * cells; }};
}

Verification verify(const Context& gpu, const Formula& formula) {
  constexpr std::size_t run = 2048;
  constexpr std::size_t runs = 16;
  const Evaluator evaluator(gpu, formula, storing(formula, {}, false));
  const std::size_t cells = element_count(formula.shape);
  Verification result{.tolerance = formula.type == DType::F32 ? 1e-4 : 1e-11};
  for (std::size_t first = 0; first < cells; first += round_up(ceil_div(cells, runs), run)) {
    std::size_t next = first;
    evaluator.run(first, std::min(run, cells - first), [&](ByteView values, std::size_t count) {
      result.max_error = std::max(
          result.max_error, worst_error(formula, std::exchange(next, next + count), numbers_in(values, formula.type)));
      result.checked += count;
    });
  }
  return result;
}

}  // namespace gpuc::calc

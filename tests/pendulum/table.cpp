#include "pendulum/table.hpp"

#include "array/convert.hpp"
#include "io/array_reader.hpp"

namespace gpuc::test {

std::vector<PendulumRow> simulate(const Sandbox& box, const std::string& arguments) {
  box.ok(words_of("pendulum -o rows.npy " + arguments));
  Input input = Input::open(box.path("rows.npy"), "rows.npy");
  const Array array = convert(read_array(input).array, DType::F64);
  const auto rows = view_as<PendulumRow>(array.bytes());
  return {rows.begin(), rows.end()};
}

}  // namespace gpuc::test

#include "io/cube.hpp"

#include "support/check.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("a cube is read however its writer laid it out") {
  for (const char* text : {
           "LUT_1D_SIZE 2\nDOMAIN_MAX 2 3 4\n-0.5 0 0\n1 1.5 1\n",
           "DOMAIN_MAX 2 3 4\r\nLUT_1D_SIZE 2\r\n\r\n-0.5 0 0\r\n1 1.5 1",
           "\xef\xbb\xbfTITLE \"No. #1\"\r# note\rlut_1d_size\t2\rDOMAIN_MAX 2 3 4\r  -.5\t+0 0e0 # dark\r1. 15E-1 1 "
           "\r",
           "BMD_TITLE mine\nLUT_1D_SIZE 2\n-0.5 0 0\n1 1.5 1\nDOMAIN_MAX 2 3 4\n",
       }) {
    INFO(text);
    const Cube cube = parse_cube(text, "a.cube");
    CHECK(cube.curves.values == std::vector<float>{-0.5, 0, 0, 1, 1.5, 1});
    CHECK(cube.curves.high == std::array<float, 3>{2, 3, 4});
    CHECK(cube.lattice.size == 0);
  }
}

TEST_CASE("a cube may hold a shaper and a lattice, each with its range") {
  std::string text = "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 4\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n";
  for (int row = 0; row < 8; ++row) text += std::to_string(row) + " 0 0\n";
  const Cube cube = parse_cube(text, "a.cube");
  CHECK(cube.curves.low[1] == -1);
  CHECK(cube.lattice.high[2] == 2);
  REQUIRE(cube.lattice.values.size() == 24);
  CHECK(cube.lattice.values[21] == 7);
  CHECK(parse_cube(format_cube(cube.lattice), "b.cube").lattice.values == cube.lattice.values);
}

TEST_CASE("a bad cube is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"LUT_1D_SIZE 2\n0 0 0\nNaN 1 1\n", "a.cube:3: 'NaN' is not a finite number"},
      {"LUT_1D_SIZE 2\n0 0 inf\n1 1 1\n", "a.cube:2: 'inf' is not a finite number"},
      {"LUT_3D_SIZE 2\n0 0 0\n1 0 0\n\n", "a.cube:3: the table is short: expected 8 rows, found 2"},
      {"LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "a.cube:4: the table is long"},
      {"LUT_1D_SIZE 2\n0 0\n", "a.cube:2: expected 3 numbers, found 2"},
      {"LUT_1D_SIZE 2\n0,5 0 0\n", "a.cube:2: '0,5' is not a number; use decimal points"},
      {"LUT_1D_SIZE 3\n0 0 0\nx y z\n1 1 1\n", "a.cube:3: 'x' is not a number"},
      {"LUT_3D_SIZE 1\n", "a.cube:1: expected a size from 2 to 256"},
      {"LUT_3D_SIZE 100000\n", "a.cube:1: expected a size from 2 to 256"},
      {"0 0 0\n", "a.cube:1: expected LUT_3D_SIZE"},
      {"", "a.cube:1: not a .cube file"},
      {"DOMAIN_MIN 1 0 0\nLUT_1D_SIZE 2\n0 0 0\n1 1 1\n", "minimum is not below its maximum"},
  };
  for (const auto& bad : cases) CHECK(error_of([&] { parse_cube(bad.first, "a.cube"); }) == Holding{bad.second});
}

TEST_CASE("the corpus's cubes are read") {
  const auto corpus = corpus_or_skip();
  if (!corpus) return;
  const auto read = [&](const char* name) { return parse_cube(read_file(*corpus / "lut" / name), name); };
  CHECK(read("ACES_Proxy_10_to_ACES.cube").curves.size == 32);
  CHECK(read("Colour_Correct.cube").lattice.size == 4);
  CHECK(read("Unit.cube").lattice.size == 4);
}

}  // namespace
}  // namespace gpuc::test

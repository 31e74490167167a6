#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "calc/summary.hpp"
#include "calc/typing.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

std::string mistake_in(const std::string& text, calc::Names names = {}) {
  names["a"] = calc::ArrayName{DType::F32, {2, 3}};
  return error_of([&] { calc::parse_expression(text, names); }, ErrorKind::Usage);
}

std::string repeated(const std::string& text, std::size_t times) { return join(std::vector(times, text), ""); }

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string_view line : split(trim(text), '\n')) numbers.push_back(parse_number(line).value());
  return numbers;
}

TEST_CASE("a mistake in an expression is named with its column") {
  CHECK(mistake_in("a + * 2") == Holding{"column 5: expected a value, not '*'"});
  CHECK(mistake_in("(a + 1") == Holding{"column 7: expected ')', but it ends"});
  CHECK(mistake_in("a × 2") == Holding{"column 3: expected an operator, not '×'"});
  CHECK(mistake_in("a); } void main() {") == Holding{"column 2"});
  CHECK(mistake_in("1 + b") == Holding{"column 5: 'b' is not known; the names are a"});
  CHECK(mistake_in("sine(a)") == Holding{"no function 'sine'"});
  CHECK(mistake_in("where(a, 1)") == Holding{"takes 3 arguments, not 2"});
  CHECK(mistake_in("2a") == Holding{"'2a' is not a number"});
  CHECK(mistake_in("a > 0 & a < 1") == Holding{"column 7: '&' needs whole numbers or conditions"});
  CHECK(mistake_in("0 < a < 1") == Holding{"do not chain"});
  CHECK(mistake_in("") == Holding{"column 1"});
  CHECK(mistake_in("x", {{"x", "y + 1"}, {"y", "2 * x"}}) == Holding{"'y', column 5: 'x' is defined by itself"});
}

TEST_CASE("a mistake in a statement, an index or an option is named with its column") {
  CHECK(mistake_in("b = a + 1") == Holding{"column 1: it ends with a statement; add the result, as in '...; b'"});
  CHECK(mistake_in("a; a") == Holding{"column 2: only a statement"});
  CHECK(mistake_in("a[a > 0]") == Holding{"column 3: an index must be a number"});
  CHECK(mistake_in("a[::0]") == Holding{"column 2: the step of a slice cannot be 0"});
  CHECK(mistake_in("1 + sum(a, dim=0)") == Holding{"column 5: sum has no 'dim'; it takes a, axis, keepdims"});
  CHECK(mistake_in("a.mean(axis=0.5)") == Holding{"column 3: axis must be a whole number"});
  CHECK(mistake_in("np.max(a, 1)") == Holding{"write max(a, axis=N) for that, or maximum(a, N)"});
  CHECK(mistake_in("percentile(a, 101)") == Holding{"from 0 to 100"});
  CHECK(mistake_in("focal_mean(a, 1001)") == Holding{"from 0 to 1000"});
  CHECK(mistake_in("digitize(a, [1, 3, 2])") == Holding{"must rise or fall"});
}

TEST_CASE("shapes that do not fit are shown, with the column") {
  const auto misfit_in = [](const std::string& text) {
    return error_of([&] { calc::parse_expression(text, {{"a", calc::ArrayName{DType::F32, {2, 3}}}}); });
  };
  CHECK(misfit_in("h = a * 2; h @ a") == Holding{"column 14: h is 2x3 and a is 2x3, which cannot be multiplied"});
  CHECK(misfit_in("a - sum(a, axis=1)") == Holding{"column 3: a is 2x3 and the second is 2, which do not broadcast"});
  CHECK(misfit_in("stack([a, a.T])") == Holding{"column 1: a is 2x3 and the second is 3x2"});
  CHECK(misfit_in("a.reshape(4, 2)") == Holding{"column 3: cannot reshape 2x3 to 4x2"});
  CHECK(misfit_in("a[2]") == Holding{"column 2: index 2 is outside axis 0 of the shape 2x3"});
  CHECK(misfit_in("sum(a, axis=2)") == Holding{"no axis 2"});
}

TEST_CASE("depth and length have limits") {
  CHECK(mistake_in(repeated("(", 5000) + "a") == Holding{"more than 100 deep"});
  CHECK(mistake_in(repeated("-", 5000) + "a") == Holding{"more than 100 deep"});
  CHECK(mistake_in(repeated("a+", 1500) + "a") == Holding{"more than 1000"});
  CHECK(mistake_in(repeated(" ", 20000) + "a") == Holding{"the limit is 16384"});
}

TEST_SUITE("device") {
  TEST_CASE("awkward values come out right, in f32 and f64") {
    const Sandbox box;
    box.write("k.csv", "0\n1\n2\n3\n4\n5\n");
    box.ok(words_of("calc k k=k.csv --dtype u8 -o k.npy"));
    const std::string expression =
        "tanh(-93.4) if k == 0 else tanh(1000) if k == 1 else (-2)**3 if k == 2 else "
        "(-2)**0.5 if k == 3 else 0**0 if k == 4 else sin(10000)";
    for (const std::string input : {"k=k.npy", "k=k.csv"}) {
      const std::vector got = numbers_in(box.ok({"calc", "--verify", expression, input}).out);
      CHECK((std::vector{got[0], got[1], got[2], got[4]} == std::vector{-1.0, 1.0, -8.0, 1.0}));
      CHECK(std::isnan(got[3]));
      CHECK(std::abs(got[5] + 0.3056144) < 1e-7);
    }
    CHECK(box.ok({"calc", "-2**2"}).out == "-4\n");
    CHECK(box.ok({"calc", "-hypot(v, 4)", "v=-3", "-q"}).out == "-5\n");
  }

  TEST_CASE("arithmetic on unsigned inputs can go below zero, and no-data propagates") {
    const Sandbox box;
    box.write("a.pgm", Picture::of({1, 3, 1, Depth::U16}, {1, 1, 1}).file("pgm"));
    box.write("b.pgm", Picture::of({1, 3, 1, Depth::U16}, {0, 1, 2}).file("pgm"));
    CHECK(box.ok(words_of("calc (a-b)/(a+b) a=a.pgm b=b.pgm")).out == "1\n0\n-0.33333334\n");
    box.write("c.csv", "BMI\n0.2\n0.7\n0\n-9999\n");
    CHECK(box.ok(words_of("calc a>0 a=c.csv --nodata -9999")).out == "1\n1\n0\n-9999\n");
    CHECK(box.ok(words_of("calc sum(a>0) a=c.csv --nodata -9999")).out == "nan\n");
    CHECK(box.ok(words_of("calc nansum(a>0)-10001 a=c.csv --nodata -9999")).out == "-9999\n");
    CHECK(box.ok(words_of("calc a>0 a=c.csv --nodata -9999 --stats")).out == Holding{"count  3\n"});
  }

  TEST_CASE("a valid result is never mistaken for no-data") {
    const Sandbox box;
    box.write("a.csv", "0,10,20,5\n");
    const std::string mask = "calc a>10 a=a.csv --nodata 0 --dtype u8";
    const Outcome refused = box.run(words_of(mask));
    CHECK(refused.status == 1);
    CHECK(refused.err == Holding{"--result-nodata"});
    const Outcome apart = box.ok(words_of(mask + " --result-nodata 255"));
    CHECK(apart.out == "255,0,1,0\n");
    box.ok(words_of("calc a-10 a=a.csv --nodata 0 -o b.csv"));
    CHECK(box.read("b.csv") == "nan,0,10,-5\n");
  }

  TEST_CASE("a bad shape, window, type or input is an error, and leaves no file") {
    const Sandbox box;
    box.write("a.csv", "1,2,3\n4,5,600\n");
    box.write("b.csv", "1,2\n");
    for (const auto& [words, cause] : {std::pair{"a+b a=a.csv b=b.csv", "column 2: a is 2x3 and b is 1x2"},
                                       {"a a=a.csv:2", "add --header yes"},
                                       {"a a=a.csv --window 2x2+2+0", "3 wide and 2 high"},
                                       {"a a=a.csv --dtype u8", "a cell holds 600"},
                                       {"a a=none.csv", "none.csv"}}) {
      const Outcome outcome = box.run(words_of(std::string("calc -o out.npy ") + words));
      CHECK(outcome.status == 1);
      CHECK(outcome.err == Holding{cause});
    }
    CHECK(!box.exists("out.npy"));
  }

  TEST_CASE("a colour map spans the range, and is transparent where there is no data") {
    const Sandbox box;
    box.write("a.csv", "-5,0,5,9,nan,7\n");
    box.ok(words_of("calc a a=a.csv --colormap gray --range -0:10 --nodata 7 -o fixed.png"));
    CHECK(distance(load(box, "fixed.png"),
                   Picture::of({6, 1, 4}, {0,   0,   0,   255, 0, 0, 0, 255, 128, 128, 128, 255,
                                           230, 230, 230, 255, 0, 0, 0, 0,   0,   0,   0,   0})) < 1.01);
    box.ok(words_of("calc a a=a.csv --colormap viridis -o own.png"));
    const std::string rgba = load(box, "own.png").raw();
    CHECK(rgba.substr(0, 3) == "\x44\x01\x54");
    CHECK(rgba.substr(12, 3) == "\xfd\xe7\x25");
  }

  TEST_CASE("small chunks give the same result, and a new constant needs no new kernel") {
    const Sandbox box;
    box.write("a.png", Picture::random({50, 37, 3}).file("png"));
    const std::string whole = box.ok(words_of("calc sqrt(a)*2.5-g a=a.png:1 g=a.png:2")).out;
    CHECK(box.ok(words_of("calc sqrt(a)*2.5-g a=a.png:1 g=a.png:2 --max-memory 8K")).out == whole);
    const Outcome other = box.ok(words_of("calc sqrt(a)*-7.1-g a=a.png:1 g=a.png:2 --profile"));
    CHECK(other.out != whole);
    CHECK(other.err.find("compile GLSL") == std::string::npos);
  }

  TEST_CASE("each request of a stream gets its answer, whatever was wrong with the last") {
    const Sandbox box;
    box.write("a.csv", "1,2,3\n");
    const std::string requests = R"({"id": 7, "expression": "t * t",
 "let": {"t": "a + k"}, "inputs": {"k": 1}, "stats": true}
{"expression": "a"
{"expresion": "a"}
nonsense
{"expression": "a +"}{"expression": "a", "output": "b.csv"})";
    const Outcome outcome = box.run(words_of("calc --request - a=a.csv"), requests);
    CHECK(outcome.status == 1);
    const std::vector<std::string_view> lines = split(trim(outcome.out), '\n');
    REQUIRE(lines.size() == 6);
    CHECK(nlohmann::json::parse(lines[0])["id"] == 7);
    CHECK(nlohmann::json::parse(lines[0])["sum"] == 29);
    for (std::size_t i = 1; i < 5; ++i) CHECK(nlohmann::json::parse(lines[i])["status"] == "error");
    CHECK(std::string(lines[2]) == Holding{"unknown key 'expresion'"});
    CHECK(box.read("b.csv") == "1,2,3\n");
  }

  TEST_CASE("with no f64, a sum still keeps the digits that f32 would drop") {
    Array values(DType::F32, {700'001});
    long double sum = 0;
    for (std::size_t i = 0; float& value : values.values<float>()) {
      value = 1000.1F + static_cast<float>(i++ % 7);
      sum += value;
    }
    const calc::Expression expression = calc::parse_expression("a", {{"a", calc::ArrayName{DType::F32, {700'001}}}});
    const calc::Formula formula = calc::assign_types(expression, {{AnnotatedArray(std::move(values))}}).formula;
    const calc::Statistics stats = calc::summarise(minimal_gpu(), formula, {});
    CHECK(std::abs(stats.sum / sum - 1) < 1e-12);
    CHECK(stats.deviation == doctest::Approx(2).epsilon(1e-4));
  }
}

}  // namespace
}  // namespace gpuc::test

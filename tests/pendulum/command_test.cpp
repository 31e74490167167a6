#include <algorithm>

#include <nlohmann/json.hpp>

#include "pendulum/table.hpp"
#include "support/check.hpp"
#include "support/faults.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

Outcome pendulum(const Sandbox& box, const std::string& arguments) {
  return box.run(words_of("pendulum " + arguments));
}

TEST_CASE("nonsense is a usage error that names the option") {
  const Sandbox box;
  for (const std::string line : {"--dt 0",
                                 "--dt -0.1",
                                 "--dt nan",
                                 "--length -1",
                                 "--length2 0",
                                 "--length 1:-1",
                                 "--theta1 nan",
                                 "--theta2 inf",
                                 "--theta1 1:2:3",
                                 "--theta1 90degrees",
                                 "--mass1 0",
                                 "--mass2 -1",
                                 "--gravity nan",
                                 "--damping -1",
                                 "--time -1",
                                 "--time 1e9",
                                 "--count 0",
                                 "--count -5",
                                 "--every 0",
                                 "--grid 0x4",
                                 "--grid 4",
                                 "--model rigid",
                                 "--dtype f16",
                                 "--grid 4x4 --count 3",
                                 "--init a.csv --theta1 1",
                                 "--size 4x4",
                                 "--format doc"}) {
    const Outcome outcome = pendulum(box, line + " -o out.csv");
    CHECK_MESSAGE(outcome.status == 2, line);
    CHECK(outcome.err == Holding{line.substr(0, line.find(' '))});
  }
  CHECK(box.files().empty());
}

TEST_CASE("by default, a pipe gets a header and a row for each of 1,000 pendulums") {
  const Outcome outcome = pendulum(Sandbox(), "--time 0.01");
  CHECK(outcome.out.starts_with("theta1,theta2,omega1,omega2,x1,y1,x2,y2,energy,flip_time\n"));
  CHECK(std::ranges::count(outcome.out, '\n') == 1001);
  CHECK(outcome.err.empty());
}

TEST_CASE("ranges include both ends, and a grid has theta1 across and theta2 up") {
  const Sandbox box;
  const auto line = simulate(box, "--count 3 --theta1 -90deg:90deg --theta2 -7 --length 1:3 --time 0");
  CHECK(line.at(0).x1 == doctest::Approx(-1));
  CHECK(line.at(1).y1 == doctest::Approx(-2));
  CHECK(line.at(2).x1 == doctest::Approx(3));
  CHECK(line.at(2).theta2 == -7);
  const auto grid = simulate(box, "--grid 3x2 --theta1 0:1 --theta2 2:3 --time 0");
  CHECK(grid.at(1).theta1 == 0.5);
  CHECK(grid.at(1).theta2 == 3);
  CHECK(grid.at(5).theta2 == 2);
}

TEST_CASE("--init takes gpuc's own output, and names what is wrong with anything else") {
  const Sandbox box;
  const std::string start = "--count 2 --dtype f64 ";
  box.ok(words_of("pendulum --time 0.5 -o half.csv " + start));
  CHECK(simulate(box, start + "--init half.csv --time 0.5").at(1).theta2 ==
        doctest::Approx(simulate(box, start + "--time 1").at(1).theta2).epsilon(1e-12));
  box.write("three.csv", "1,2,3\n");
  box.write("nan.csv", "1,2,3,4\n1,nan,3,4\n");
  CHECK(pendulum(box, "--init three.csv").err == Holding{"three.csv: expected rows of theta1"});
  CHECK(pendulum(box, "--init nan.csv").err == Holding{"nan.csv: pendulum 2"});
  CHECK(pendulum(box, "--init half.csv --count 3").status == 1);
}

TEST_CASE("--init goes by the names in a header") {
  const Sandbox box;
  box.write("plain.csv", "1,2,3,4\n");
  box.write("named.csv", "mass, Omega2,theta2,theta1,omega1\n9,4,2,1,3\n");
  box.write("part.csv", "theta2,theta1,a,b\n1,2,3,4\n");
  CHECK(box.ok(words_of("pendulum --time 0.1 --init named.csv")).out ==
        box.ok(words_of("pendulum --time 0.1 --init plain.csv")).out);
  CHECK(pendulum(box, "--init part.csv").err == Holding{"names only some"});
}

TEST_CASE("--every streams: the first rows come long before the end") {
  const Outcome outcome = Sandbox().shell("gpuc pendulum --count 2 --time 4000000 --every 500 | head -5 | cut -d, -f1");
  CHECK(outcome.out == "time\n0\n0\n0.5\n0.5\n");
  CHECK(outcome.err.empty());
}

TEST_ON_BOTH_PATHS("the result is the same to the bit however the steps and the pendulums are split") {
  const Sandbox box;
  for (const std::string dtype : {"f32", "f64"}) {
    const std::string command =
        "pendulum --count 150 --theta1 0:3 --time 3.0005 --dt 0.002 --format npy --dtype " + dtype;
    const std::string whole = box.ok(words_of(command)).out;
    CHECK(box.ok(words_of(command + " --max-memory 8K")).out == whole);
    const std::string series = box.ok(words_of(command + " --every 77")).out;
    CHECK(series == Holding{"(21, 150, 10)"});
    CHECK(series.ends_with(whole.substr(whole.find('\n') + 1)));
  }
}

TEST_ON_BOTH_PATHS("a coarse step draws a warning or an error, and a fine one does not, even with damping") {
  const Sandbox box;
  CHECK(pendulum(box, "--count 8 --dt 0.05").err == Holding{"lower --dt"});
  const Outcome blown = box.run(words_of("pendulum --count 8 --dt 1 --time 100 -o blown.npy"));
  CHECK((blown.status == 1 && blown.err == Holding{"blew up"} && !box.exists("blown.npy")));
  const Outcome fine = pendulum(box, "--count 8 --damping 0.3 --time 3 --json");
  CHECK(fine.err.empty());
  const auto report = nlohmann::json::parse(fine.out);
  CHECK(report["energy_drift"] < 1e-5);
  CHECK(report["steps_per_second"] > 0);
}

TEST_ON_BOTH_PATHS("a flip map is black where nothing flips, and darker for a later flip") {
  const Sandbox box;
  const std::string grid = "--grid 24x20 --time 5 --dt 0.005";
  box.ok(words_of("pendulum -o map.png " + grid));
  const Picture map = load(box, "map.png");
  REQUIRE(shape_of(map) == "24x20x3/8");
  std::map<double, double> lightness;
  for (std::size_t i = 0; const PendulumRow& row : simulate(box, grid)) {
    const double luma = 0.3 * map.values[i] + 0.6 * map.values[i + 1] + 0.1 * map.values[i + 2];
    CHECK((luma == 0) == std::isnan(row.flip_time));
    if (luma > 0) lightness[row.flip_time] = luma;
    i += 3;
  }
  REQUIRE(lightness.size() > 50);
  CHECK(std::ranges::adjacent_find(
            lightness, [](auto early, auto late) { return late.second > early.second + 0.005; }) == lightness.end());
}

TEST_SUITE("device") {
  TEST_CASE("the device draws the ensemble as the CPU path does") {
    const Sandbox box;
    const std::string command = "pendulum --count 300 --theta1 0:2 --time 0.3 --size 64x48 ";
    box.ok(words_of(command + "-o device.png"));
    box.ok(words_of(command + "-o cpu.png --device cpu"));
    CHECK(distance(load(box, "device.png"), load(box, "cpu.png")) < 12);
    CHECK(std::ranges::max(load(box, "device.png").values) > 0.8);
  }

  TEST_CASE("a device lost in mid-simulation is exit 3, with no file") {
    const Sandbox box;
    const Fault fault(Fault::Kind::LostDevice, 3);
    CHECK(pendulum(box, "--count 8 --every 100 -o out.npy").status == 3);
    CHECK(box.files().empty());
  }
}

}  // namespace
}  // namespace gpuc::test

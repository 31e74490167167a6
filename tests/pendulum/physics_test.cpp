#include <complex>
#include <numbers>
#include <random>
#include <valarray>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "pendulum/table.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

using Vector = std::complex<double>;
using Motion = std::valarray<double>;

double dot(Vector a, Vector b) { return (a * std::conj(b)).real(); }

// The reference knows no equations of motion: it applies d'Alembert's principle to beads on the arms.
struct Bead {
  double mass;
  std::array<double, 2> along;  // How far it is carried by each arm.
};

constexpr double gravity = 7.5;
constexpr std::array masses{1.3, 0.6};
constexpr std::array lengths{0.8, 1.4};

// Two beads at the Gauss points have the mass, centre and inertia of a rod.
std::vector<Bead> beads_of(std::string_view model) {
  std::vector<Bead> beads;
  const double off = 0.5 / std::numbers::sqrt3;
  for (const double place : model == "rods" ? std::array{0.5 - off, 0.5 + off} : std::array{1.0, 1.0}) {
    beads.push_back({masses[0] / 2, {place * lengths[0], 0}});
    beads.push_back({masses[1] / 2, {model == "uncoupled" ? 0 : lengths[0], place * lengths[1]}});
  }
  return beads;
}

Vector hanging(double length, double angle) { return length * Vector(std::sin(angle), -std::cos(angle)); }

Motion slope(const std::vector<Bead>& beads, double damping, const Motion& now) {
  std::array<double, 3> inertia{};
  std::array<double, 2> force{};
  for (const auto& [mass, along] : beads) {
    const Vector upper = hanging(along[0], now[0]);
    const Vector lower = hanging(along[1], now[1]);
    const Vector pull = Vector(0, -gravity) + upper * now[2] * now[2] + lower * now[3] * now[3];
    inertia = {inertia[0] + mass * dot(upper, upper), inertia[1] + mass * dot(upper, lower),
               inertia[2] + mass * dot(lower, lower)};
    force = {force[0] + mass * dot(pull, upper * Vector(0, 1)), force[1] + mass * dot(pull, lower * Vector(0, 1))};
  }
  const double determinant = inertia[0] * inertia[2] - inertia[1] * inertia[1];
  return {now[2], now[3], (inertia[2] * force[0] - inertia[1] * force[1]) / determinant - damping * now[2],
          (inertia[0] * force[1] - inertia[1] * force[0]) / determinant - damping * now[3]};
}

Motion after(double seconds, const std::vector<Bead>& beads, double damping, Motion now) {
  constexpr int steps = 1000;
  const double h = seconds / steps;
  for (int i = 0; i < steps; ++i) {
    const Motion a = slope(beads, damping, now);
    const Motion b = slope(beads, damping, now + h / 2 * a);
    const Motion c = slope(beads, damping, now + h / 2 * b);
    now += h / 6 * (a + 2.0 * (b + c) + slope(beads, damping, now + h * c));
  }
  return now;
}

double energy_of(const std::vector<Bead>& beads, const Motion& now) {
  double energy = 0;
  for (const auto& [mass, along] : beads) {
    const Vector upper = hanging(along[0], now[0]);
    const Vector lower = hanging(along[1], now[1]);
    energy += mass * (std::norm(upper * now[2] + lower * now[3]) / 2 + gravity * (upper + lower).imag());
  }
  return energy;
}

TEST_ON_BOTH_PATHS("each model follows d'Alembert's principle from random starts, with unequal arms") {
  const Sandbox box;
  std::mt19937 random(5);
  std::uniform_real_distribution<double> angle(-20, 20);
  std::uniform_real_distribution<double> rate(-2, 2);
  std::vector<Motion> starts;
  std::string text = "theta1,theta2,omega1,omega2\n";
  for (int i = 0; i < 19; ++i) {
    const Motion& start = starts.emplace_back(Motion{angle(random), angle(random), rate(random), rate(random)});
    text += fmt::format("{},{},{},{}\n", start[0], start[1], start[2], start[3]);
  }
  box.write("starts.csv", text);
  for (const auto& [model, damping] : {std::pair{"point", 0.0}, {"rods", 0.0}, {"uncoupled", 0.0}, {"rods", 0.4}}) {
    for (const auto& [dtype, tolerance] : {std::pair{"f32", 2e-5}, {"f64", 1e-8}}) {
      INFO(std::string(model), " ", std::string(dtype), " ", damping);
      const auto rows =
          simulate(box, fmt::format("--init starts.csv --model {} --dtype {} --damping {} --time 0.5004 --gravity 7.5 "
                                    "--mass1 1.3 --mass2 0.6 --length 0.8 --length2 1.4 --verify",
                                    model, dtype, damping));
      REQUIRE(rows.size() == starts.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const PendulumRow& row = rows[i];
        const Motion wanted = after(0.5004, beads_of(model), damping, starts[i]);
        CHECK(std::abs(wanted - Motion{row.theta1, row.theta2, row.omega1, row.omega2}).max() < tolerance);
        CHECK(std::abs(Vector(row.x1, row.y1) - hanging(lengths[0], wanted[0])) < tolerance);
        CHECK(std::abs(Vector(row.x2 - row.x1, row.y2 - row.y1) - hanging(lengths[1], wanted[1])) < tolerance);
        CHECK(std::abs(row.energy - energy_of(beads_of(model), wanted)) < 10 * tolerance);
      }
    }
  }
}

struct Known {
  std::string model;
  std::array<double, 2> angles;  // A second after release at (2, 2).
  double first_flip;
  double weight;  // No flip is possible where weight cos(theta1) + cos(theta2) > weight - 1.
  std::array<double, 2> frequencies;
};

std::array<Known, 2> known() {
  return {{{"--model point ", {-0.406686941, -0.966527042}, 4.82499, 2, {0.765367, 1.847759}},
           {"--model rods ", {-1.200947463, -0.687219284}, 1.64845, 3, {0.855695, 2.295166}}}};
}

TEST_ON_BOTH_PATHS("a release from (2, 2) gives the known angles and first flip") {
  const Sandbox box;
  for (const Known& one : known()) {
    const std::string release = one.model + "--count 1 --theta1 2 --theta2 2 ";
    for (const auto& [dtype, tolerance] : {std::pair{"f32", 2e-5}, {"f64", 1e-8}}) {
      const PendulumRow row = simulate(box, release + "--time 1 --dtype " + dtype).at(0);
      CHECK(std::abs(row.theta1 - one.angles[0]) < tolerance);
      CHECK(std::abs(row.theta2 - one.angles[1]) < tolerance);
      CHECK(std::isnan(row.flip_time));
    }
    CHECK(std::abs(simulate(box, release + "--dtype f64").at(0).flip_time - one.first_flip) < 1e-5);
  }
}

TEST_ON_BOTH_PATHS("no flip happens where the energy forbids it, and a map skips just that region") {
  const Sandbox box;
  for (const Known& one : known()) {
    const std::string grid = one.model + "--grid 17x15 --theta1 -3:3 --theta2 -3:3 --dt 0.004 ";
    const auto starts = simulate(box, grid + "--time 0");
    const auto ends = simulate(box, grid + "--time 4");
    std::size_t forbidden = 0;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (one.weight * std::cos(starts[i].theta1) + std::cos(starts[i].theta2) <= one.weight - 1) continue;
      ++forbidden;
      CHECK(std::isnan(ends[i].flip_time));
    }
    const auto report = nlohmann::json::parse(box.ok(words_of("pendulum --time 4 --json -o map.png " + grid)).out);
    CHECK(report["skipped"] == forbidden);
    CHECK(report["flipped"] == std::ranges::count_if(ends, [](const PendulumRow& row) { return row.flip_time > 0; }));
    CHECK(report["flipped"] > 50);
  }
}

// A sum of two cosines obeys a recurrence whose characteristic roots are their frequencies.
TEST_ON_BOTH_PATHS("small swings have the known frequencies") {
  const Sandbox box;
  for (const Known& one : known()) {
    const auto rows = simulate(box, one.model + "--count 1 --theta1 1e-4 --theta2 0 --dtype f64 --time 2 --every 250");
    const double slow = 2 * std::cos(one.frequencies[0] * std::sqrt(9.81) / 4);
    const double fast = 2 * std::cos(one.frequencies[1] * std::sqrt(9.81) / 4);
    REQUIRE(rows.size() == 9);
    for (std::size_t i = 2; i + 2 < rows.size(); ++i) {
      const auto pair = [&](std::size_t gap) { return rows[i - gap].theta1 + rows[i + gap].theta1; };
      CHECK(std::abs(pair(2) - (slow + fast) * pair(1) + (2 + slow * fast) * rows[i].theta1) < 2e-10);
    }
  }
}

TEST_ON_BOTH_PATHS("100,000 steps are all taken") {
  const PendulumRow row = simulate(Sandbox(), "--count 1 --theta1 0.001 --theta2 0 --model uncoupled --time 100").at(0);
  CHECK(std::abs(row.theta1 / 0.001 - std::cos(100 * std::sqrt(9.81))) < 1e-4);
}

}  // namespace
}  // namespace gpuc::test

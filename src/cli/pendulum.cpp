#include "commands/pendulum.hpp"

#include <numbers>

#include <unistd.h>

#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "io/codecs/formats.hpp"
#include "runtime/array_output.hpp"

namespace gpuc {
namespace {

using pendulum::Spread;

// Products of three such values stay within f32.
constexpr double tiny = 1e-9;
constexpr double huge = 1e9;

constexpr std::array<Named<DType>, 2> float_types{{{"f32", DType::F32}, {"f64", DType::F64}}};

double parse_angle(std::string_view text) {
  const std::string lower = lower_case(text);
  for (const auto& [unit, radians] : std::array<Named<double>, 4>{
           {{"", 1}, {"rad", 1}, {"deg", std::numbers::pi / 180}, {"°", std::numbers::pi / 180}}}) {
    const auto number =
        lower.ends_with(unit) ? parse_number(trim(text.substr(0, text.size() - unit.size()))) : std::nullopt;
    if (number && std::abs(*number * radians) <= pendulum::largest_start) return *number * radians;
  }
  fail_usage("expected an angle such as 2.1 or 120deg, not '{}'", text);
}

double parse_positive(std::string_view text) { return parse_between(text, tiny, huge); }

Spread parse_spread(std::string_view text, double (*parse)(std::string_view)) {
  const std::vector<std::string_view> ends = split(text, ':');
  if (ends.size() > 2) fail_usage("expected A or A:B, not '{}'", text);
  return {parse(trim(ends.front())), parse(trim(ends.back()))};
}

pendulum::Grid parse_grid(std::string_view text) {
  const auto [width, height] = parse_picture_size(text);
  return {width, height};
}

void declare_ensemble(Options& add, PendulumOptions& options) {
  add.group("The ensemble; A:B spreads a value evenly over it");
  add.count("--count", "The number of pendulums; default 1000", options.count, 1U);
  add.value("--theta1", "A[:B]", "The upper arm's angle from straight down; default 120deg:121deg",
            [&](const std::string& text) { options.angles[0] = parse_spread(text, parse_angle); });
  add.value("--theta2", "A[:B]", "The lower arm's angle; default 120deg",
            [&](const std::string& text) { options.angles[1] = parse_spread(text, parse_angle); });
  add.value("--grid", "WxH",
            "One pendulum for each pixel: theta1 varies across and theta2 up, by default over a full turn",
            [&](const std::string& text) { options.grid = parse_grid(text); });
  add.value("--init", "FILE", "Start from rows of theta1, theta2, omega1, omega2", options.init);
  declare_table_options(add, options.table);
  add.value("--length", "A[:B]", "The length of both arms; default 1",
            [&](const std::string& text) { options.length = parse_spread(text, parse_positive); });
  add.value("--length2", "A[:B]", "The length of the lower arm, if it differs",
            [&](const std::string& text) { options.length2 = parse_spread(text, parse_positive); });
}

void declare_physics(Options& add, PendulumOptions& options) {
  const auto number = [&](const std::string& name, const std::string& placeholder, const std::string& help, double low,
                          double& target) {
    add.value(name, placeholder, help,
              [&target, low](const std::string& text) { target = parse_between(text, low, huge); });
  };
  add.group("The simulation");
  add.choice("--model", "Point masses (default), uniform rods, or arms that swing alone", pendulum::models,
             options.physics.model);
  number("--mass1", "M", "The upper mass; default 1", tiny, options.physics.masses[0]);
  number("--mass2", "M", "The lower mass; default 1", tiny, options.physics.masses[1]);
  number("--gravity", "G", "The acceleration of gravity; default 9.81", 0, options.physics.gravity);
  number("--damping", "RATE", "Drag, as a share of the speed each second; default 0", 0, options.physics.damping);
  number("--time", "T", "Seconds to simulate; default 10", 0, options.schedule.time);
  number("--dt", "H", "The time step of RK4, in seconds; default 0.001", tiny, options.schedule.dt);
  add.choice("--dtype", "The precision of the simulation; default f32", float_types, options.dtype);
}

Command declare_pendulum(Options& add) {
  const auto options = std::make_shared<PendulumOptions>();
  declare_ensemble(add, *options);
  declare_physics(add, *options);

  add.group("Output");
  add.value("-o,--output", "FILE", "Rows, or a picture; by default CSV, or on a terminal an animation",
            options->output);
  add.value("--format", "F", "npy, csv, tsv, png, ppm..., if the extension does not say",
            [options](const std::string& text) { options->format = parse_data_format(text); });
  add.offer(data_format_names());
  add.count("--every", "Write the start, and then every Nth step", options->every, std::size_t{1});
  add.value("--size", "WxH", "The size of a picture of the ensemble; default 1024x1024",
            [options](const std::string& text) { options->size = parse_grid(text); });
  add.flag("--bench", "Report steps a second and the energy drift", options->bench);
  add.flag("--watch", "Animate, even with -o or into a pipe", options->watch);
  declare_live_options(add, options->live);
  return {[options](Job& job) { run_pendulum(*options, job); },
          [options](const Invocation& call) { return options->watch || (!options->output && isatty(call.out) == 1); }};
}

}  // namespace

Subcommand pendulum_subcommand() {
  return {"pendulum", "Simulate double pendulums",
          "  gpuc pendulum [--count N] [--theta1 A[:B]] [--theta2 A[:B]] [--time T] [-o FILE]\n"
          "  gpuc pendulum --grid WxH [--time T] -o PICTURE",
          "  gpuc pendulum\n"
          "  gpuc pendulum --count 4000000 --theta1 90deg:91deg --theta2 90deg --time 20 -o states.npy\n"
          "  gpuc pendulum --grid 2048x2048 --time 30 -o flips.png",
          declare_pendulum};
}

}  // namespace gpuc

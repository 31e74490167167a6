#pragma once

#include <variant>

#include "commands/live.hpp"
#include "io/array_writer.hpp"
#include "io/codecs/image.hpp"
#include "io/text/table.hpp"
#include "pendulum/ensemble.hpp"
#include "pendulum/schedule.hpp"

namespace gpuc {

struct PendulumOptions {
  pendulum::Physics physics;
  pendulum::Schedule schedule;
  DType dtype = DType::F32;

  std::optional<std::uint32_t> count;
  std::optional<pendulum::Grid> grid;
  std::array<std::optional<pendulum::Spread>, 2> angles;
  pendulum::Spread length{1};
  std::optional<pendulum::Spread> length2;
  std::optional<std::string> init;
  text::TableOptions table;

  std::optional<std::string> output;
  std::optional<std::variant<ArrayFormat, ImageFormat>> format;
  std::optional<std::size_t> every;
  std::optional<pendulum::Grid> size;
  bool watch = false;
  bool bench = false;
  LiveOptions live;
};

void run_pendulum(const PendulumOptions& options, Job& job);

}  // namespace gpuc

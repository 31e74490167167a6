#pragma once

#include "commands/pendulum/experiment.hpp"

namespace gpuc::pendulum {

/// Owns the output, and writes snapshots to it. Each snapshot comes as blocks, in order. For one thread at a time.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// Whether nothing but flip times is wanted.
  virtual bool maps_flips() const { return false; }
  virtual void record(const Experiment& experiment, const Block& block, double time) = 0;
  virtual void commit() = 0;
};

/// Opens the output, as rows, a flip map or a drawing. `snapshots` is 1 without --every.
std::unique_ptr<Recorder> open_recorder(const PendulumOptions& options, std::size_t snapshots, Job& job);

/// Colours a block's part of a flip map.
void paint_flips(const Experiment& experiment, const Block& block, const Array& map);

}  // namespace gpuc::pendulum

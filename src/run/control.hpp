#pragma once

#include "run/bindings.hpp"

namespace gpuc::kernel {

/// Lets the device steer a chain, for --until and --grid-from.
///
/// Passes are dispatched indirectly, with workgroup counts from a buffer of this class's. Kernels of one invocation
/// go between them and write those counts. To end the chain they write zeros, so whatever is queued does nothing.
class Control {
 public:
  /// The start of that buffer, as in shaders/run/control.glsl.
  struct Status {
    enum class State : std::uint32_t { Running, Finished, GridTooLarge };

    State state = State::Running;
    std::uint32_t repeats = 0;  ///< Counted only with --until.
    std::uint32_t refused_pass = 0;
    alignas(16) std::array<std::uint32_t, 4> refused_grid{};
  };

  /// `groups` has the workgroup counts of each pass that has no --grid-from.
  Control(const Context& gpu, const RunOptions& options, const BufferBindings& buffers, std::vector<Extent> groups);

  static bool is_needed(const RunOptions& options);

  /// Before a run.
  void reset() const;

  /// Whether that pass can be indirect. A grid that has to be folded cannot.
  bool can_steer(std::size_t pass) const;

  /// Gives the tensor from which the pass takes its counts, and first adds to the batch whatever writes them.
  Tensor counts_for(std::size_t pass, Batch& batch, const DeviceData& data) const;

  /// Adds the test of --until.
  void end_repeat(Batch& batch, const DeviceData& data) const;

  /// Adds a download of the Status, and gives where it will be.
  Staging report(Batch& batch) const;

 private:
  /// One of the small kernels, on one block.
  struct Step {
    Kernel kernel;
    std::size_t block;
    PushConstants push;
  };

  Step plan_until(const BufferBindings& buffers, const std::string& name) const;
  Step plan_grid_from(const BufferBindings& buffers, const std::string& name, std::size_t pass) const;
  void add(const Step& step, Batch& batch, const DeviceData& data) const;

  Context gpu_;
  std::vector<Extent> groups_;
  Tensor words_;
  std::optional<Step> until_;
  std::map<std::size_t, Step> grids_from_;  ///< By pass.
};

}  // namespace gpuc::kernel

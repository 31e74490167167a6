#pragma once

#include "gpu/loop_check.hpp"
#include "run/control.hpp"
#include "run/debug_print.hpp"
#include "runtime/json.hpp"

namespace gpuc::kernel {

/// One or more kernels, bound and compiled for the job's device. The options, arrays and job must outlive it.
/// An error in their bindings lists what each kernel declares. For one thread at a time.
class Chain {
 public:
  /// Device time, as the median of many repeats.
  struct Speed {
    double repeat_ms = 0;
    std::vector<double> pass_ms;  ///< Empty if the device cannot time each pass.
  };

  Chain(const RunOptions& options, std::vector<Pass> passes, const OpenArrays& arrays, Job& job);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() = default;

  const Bindings& bindings() const { return bindings_; }
  const std::vector<Pass>& passes() const { return passes_; }

  /// The kernel's, or for several "a.comp, b.comp".
  std::string name() const;

  /// Starts from the inputs, and runs all the repeats.
  void run();

  /// After run().
  AnnotatedArray fetch(const std::string& name, DType image_type) const;
  std::string debug_messages() const;
  std::size_t repeats_run() const { return repeats_run_; }
  bool has_finished() const { return status_.state == Control::Status::State::Finished; }  ///< As --until asks.
  double run_ms() const { return run_ms_; }  ///< On the host's clock, with no transfers.

  /// Times one repeat. It overwrites the results, so fetch them first.
  Speed measure(bool warms_up);

  /// The kernels, with their grids and workgroups.
  Json report() const;

 private:
  struct Stage {
    Kernel kernel;
    std::optional<DebugPrinter> printer = {};
    bool checks_loops = false;
    std::optional<Extent> grid = {};  ///< Nothing with --grid-from.
    Bytes push = {};
    std::optional<BufferBindings::Place> counter = {};
    std::optional<Tensor> log = {};
  };

  template <class Work>
  auto explaining(const Work& work) const;
  Stage compile(std::size_t index) const;
  void start();
  void record_pass(Batch& batch, std::size_t pass, std::size_t repeat, bool may_stop) const;
  void run_repeats();
  std::size_t queue_repeats(std::size_t first, std::size_t count);

  const RunOptions& options_;
  std::vector<Pass> passes_;
  Job& job_;
  Context gpu_;
  Bindings bindings_;
  std::vector<Stage> stages_;
  std::optional<Control> control_;
  std::optional<LoopCheck> loop_check_;
  DeviceData data_;
  Control::Status status_;
  std::size_t repeats_run_ = 0;
  double run_ms_ = 0;
};

}  // namespace gpuc::kernel

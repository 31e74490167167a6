#include "commands/pendulum/recorder.hpp"

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "pendulum/flip_map.hpp"
#include "runtime/array_output.hpp"
#include "runtime/picture_output.hpp"

namespace gpuc::pendulum {
namespace {

constexpr std::array<std::string_view, 11> column_names{"time", "theta1", "theta2", "omega1", "omega2",   "x1",
                                                        "y1",   "x2",     "y2",     "energy", "flip_time"};

template <class Real>
void fill_rows(std::span<Real> rows, const States& states, double time, std::size_t columns) {
  states.survey([&](std::size_t i, const Reading& reading) {
    const auto [theta1, theta2, omega1, omega2] = reading.motion;
    const double x1 = reading.lengths[0] * std::sin(theta1);
    const double y1 = -reading.lengths[0] * std::cos(theta1);
    const double x2 = x1 + reading.lengths[1] * std::sin(theta2);
    const double y2 = y1 - reading.lengths[1] * std::cos(theta2);
    const std::array row{time, theta1, theta2, omega1, omega2, x1, y1, x2, y2, reading.energy, reading.flip_time};
    std::ranges::transform(std::span(row).last(columns), rows.subspan(i * columns).begin(),
                           [](double value) { return static_cast<Real>(value); });
  });
}

class RowRecorder final : public Recorder {
 public:
  RowRecorder(const std::string& path, ArrayFormat format, std::optional<std::size_t> snapshots, Job& job)
      : output_(path, format, job), is_text_(is_text(format) && !buffer_name(path)), snapshots_(snapshots) {}

  void record(const Experiment& experiment, const Block& block, double time) override {
    // Text has only two axes, so there the time is a column.
    const bool has_time = snapshots_ && is_text_;
    const std::size_t columns = column_names.size() - (has_time ? 0 : 1);
    if (!std::exchange(has_begun_, true)) {
      Shape shape{checked_product(experiment.ensemble.count, has_time ? *snapshots_ : 1), columns};
      if (snapshots_ && !has_time) shape.insert(shape.begin(), *snapshots_);
      output_.name_columns(std::span(column_names).last(columns));
      output_.begin({experiment.dtype, shape});
    }
    const States& states = block.integrator->states();
    Array rows(experiment.dtype, {states.size(), columns});
    if (experiment.dtype == DType::F64) {
      fill_rows(rows.values<double>(), states, time, columns);
    } else {
      fill_rows(rows.values<float>(), states, time, columns);
    }
    output_.append(rows.bytes());
  }

  void commit() override { output_.commit(); }

 private:
  ArrayOutput output_;
  bool is_text_;
  std::optional<std::size_t> snapshots_;
  bool has_begun_ = false;
};

class FlipRecorder final : public Recorder {
 public:
  FlipRecorder(PictureOutput output, const Grid& grid)
      : output_(std::move(output)), map_(make_pixels({grid.width, grid.height, 3})) {}

  bool maps_flips() const override { return true; }
  void record(const Experiment& experiment, const Block& block, double /*time*/) override {
    paint_flips(experiment, block, map_);
    if (block.end == experiment.ensemble.count) output_.write(map_);
  }
  void commit() override { output_.commit(); }

 private:
  PictureOutput output_;
  Array map_;
};

class DrawingRecorder final : public Recorder {
 public:
  DrawingRecorder(PictureOutput output, const Grid& size) : output_(std::move(output)), size_(size) {}

  void record(const Experiment& experiment, const Block& block, double /*time*/) override {
    const Viewport viewport(experiment.ensemble, size_);
    if (block.begin == 0) sums_ = zeroed_sums(viewport);
    block.integrator->draw(block.begin, viewport, sums_);
    if (block.end == experiment.ensemble.count) output_.write(tone_map(sums_, viewport, size_));
  }
  void commit() override { output_.commit(); }

 private:
  PictureOutput output_;
  Grid size_;
  AccumulationBuffer sums_;
};

}  // namespace

std::unique_ptr<Recorder> open_recorder(const PendulumOptions& options, std::size_t snapshots, Job& job) {
  const std::string path = options.output.value_or("-");
  job.keep_stdout_for_one(path);
  const auto format = options.format ? *options.format : data_format_of(path);
  if (options.size && (options.grid || std::holds_alternative<ArrayFormat>(format)))
    fail_usage("--size is for a picture of the ensemble; a flip map has the size of its --grid");
  if (const auto* rows = std::get_if<ArrayFormat>(&format))
    return std::make_unique<RowRecorder>(path, *rows, options.every ? std::optional(snapshots) : std::nullopt, job);

  const Grid size = options.grid.value_or(options.size.value_or(Grid{1024, 1024}));
  PictureOutput output(path, std::get<ImageFormat>(format), {size.width, size.height, 3}, snapshots, job);
  if (options.grid) return std::make_unique<FlipRecorder>(std::move(output), size);
  return std::make_unique<DrawingRecorder>(std::move(output), size);
}

void paint_flips(const Experiment& experiment, const Block& block, const Array& map) {
  const MutableBytes samples = map.bytes();
  std::ranges::fill(samples.subspan(3 * block.begin, 3 * (block.end - block.begin)), 0);
  if (!block.integrator) return;
  const FlipColours colours(experiment.physics, experiment.ensemble, experiment.schedule);
  block.integrator->states().survey([&](std::size_t i, const Reading& reading) {
    std::ranges::copy(colours.of(reading.flip_time), samples.subspan(3 * block.members[i]).begin());
  });
}

}  // namespace gpuc::pendulum

#include "commands/pendulum/watch.hpp"

#include <fmt/format.h>

#include "commands/pendulum/recorder.hpp"

namespace gpuc::pendulum {
namespace {

// The largest size of the grid's shape that the screen holds.
Grid fitted(const Grid& grid, const Moment& screen) {
  if (grid.width * screen.height > screen.width * grid.height)
    return {screen.width, std::max<std::size_t>(grid.height * screen.width / grid.width, 1)};
  return {std::max<std::size_t>(grid.width * screen.height / grid.height, 1), screen.height};
}

Bytes centred(const Array& map, const Moment& screen) {
  const Grid size = fitted({layout_of(map).width, layout_of(map).height}, screen);
  const std::size_t corner = (screen.height - size.height) / 2 * screen.width + (screen.width - size.width) / 2;
  Bytes rgb(screen.width * screen.height * 3);
  for (std::size_t y = 0; y < size.height; ++y) {
    const ByteView row = map.row(y * layout_of(map).height / size.height);
    for (std::size_t x = 0; x < size.width; ++x)
      std::ranges::copy(row.subspan(x * layout_of(map).width / size.width * 3, 3),
                        &rgb[3 * (corner + y * screen.width + x)]);
  }
  return rgb;
}

class Scene {
 public:
  Scene(Experiment experiment, std::stop_token stop) : experiment_(std::move(experiment)), stop_(std::move(stop)) {}

  Bytes draw(const Moment& moment) {
    if (!block_) release(moment);
    const Schedule& schedule = experiment_.schedule;
    const std::size_t due = moment.time >= schedule.time ? schedule.steps() : schedule.whole_steps_in(moment.time);
    block_->advance(schedule, std::exchange(step_, due), due);

    if (const std::optional<Grid>& grid = experiment_.ensemble.grid) {
      const Array map = make_pixels({grid->width, grid->height, 3});
      paint_flips(experiment_, *block_, map);
      return centred(map, moment);
    }
    const Grid size{moment.width, moment.height};
    const Viewport viewport(experiment_.ensemble, size);
    AccumulationBuffer sums = zeroed_sums(viewport);
    block_->integrator->draw(0, viewport, sums);
    return to_bytes(tone_map(sums, viewport, size).bytes());
  }

  double drift() const { return block_ && block_->integrator ? block_->integrator->states().survey({}) : 0; }

 private:
  // A grid needs no more pendulums than the screen has pixels.
  void release(const Moment& screen) {
    Ensemble& ensemble = experiment_.ensemble;
    if (ensemble.grid && ensemble.motions.empty() && fitted(*ensemble.grid, screen).width < ensemble.grid->width) {
      ensemble.grid = fitted(*ensemble.grid, screen);
      ensemble.count = ensemble.grid->width * ensemble.grid->height;
    }
    block_ = experiment_.release(0, ensemble.count, {.stop_at_flip = ensemble.grid.has_value(), .stop = stop_});
  }

  Experiment experiment_;
  std::stop_token stop_;
  std::optional<Block> block_;
  std::size_t step_ = 0;
};

}  // namespace

double watch(Experiment experiment, const LiveOptions& options, const Job& job) {
  const std::size_t count = experiment.ensemble.count;
  Animation animation{
      .title = experiment.ensemble.grid ? "flip map" : fmt::format("{} pendulum{}", count, count == 1 ? "" : "s"),
      .fps = options.fps,
      .end_time = experiment.schedule.time,
      .longest_step = 0.05};
  Scene scene(std::move(experiment), job.call.stop);
  animation.draw = [&](const Moment& moment) { return scene.draw(moment); };
  play(animation, screen_setting(options, job.call));
  return scene.drift();
}

}  // namespace gpuc::pendulum

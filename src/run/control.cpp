#include "run/control.hpp"

#include "base/fail.hpp"

namespace gpuc::kernel {
namespace {

constexpr std::size_t status_words = sizeof(Control::Status) / 4;
constexpr std::size_t words_per_grid = 4;

// How many numbers of its block the member has.
std::size_t numbers_in(const BufferBindings::Place& place, const BufferBindings& buffers) {
  const BlockMember& member = *place.slot.member;
  const std::size_t elements =
      member.length ? *member.length : (buffers.size_of_block(place.block) - member.offset) / member.stride;
  return elements * place.slot.lanes();
}

}  // namespace

Control::Control(const Context& gpu, const RunOptions& options, const BufferBindings& buffers,
                 std::vector<Extent> groups)
    : gpu_(gpu),
      groups_(std::move(groups)),
      words_(gpu.tensor<std::uint32_t>({status_words + words_per_grid * groups_.size()})) {
  if (options.until) until_ = plan_until(buffers, *options.until);
  for (std::size_t pass = 0; pass < options.passes.size(); ++pass) {
    if (const auto& name = options.passes[pass].grid_from)
      grids_from_.emplace(pass, plan_grid_from(buffers, *name, pass));
  }
}

bool Control::is_needed(const RunOptions& options) {
  return options.until ||
         std::ranges::any_of(options.passes, [](const PassOptions& pass) { return pass.grid_from.has_value(); });
}

Control::Step Control::plan_until(const BufferBindings& buffers, const std::string& name) const {
  const BufferBindings::Place place = buffers.place_of(name);
  if (!buffers.is_written(place.block)) fail("no kernel can write '{}', so --until would never see it change", name);
  if (numbers_in(place, buffers) != 1 || !place.slot.member->scalar)
    fail("for --until, '{}' must be one number, not {}", name, numbers_in(place, buffers));
  const DType dtype = place.slot.dtype();
  const std::uint32_t offset = place.slot.member->offset;
  // A float's sign is left out, since -0 is zero.
  const std::size_t bits = 8 * size_of(dtype) - (is_float(dtype) ? 1 : 0);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits) << (8 * (offset % 4));
  return {gpu_.compile(ShaderSource::embedded("run/until.comp")), place.block,
          std::array{offset / 4, static_cast<std::uint32_t>(mask), static_cast<std::uint32_t>(mask >> 32)}};
}

Control::Step Control::plan_grid_from(const BufferBindings& buffers, const std::string& name, std::size_t pass) const {
  const BufferBindings::Place place = buffers.place_of(name);
  const DType dtype = place.slot.dtype();
  const std::size_t numbers = numbers_in(place, buffers);
  if ((dtype != DType::U32 && dtype != DType::I32) || numbers == 0 || numbers > 4 ||
      (place.slot.member->length != 1 && !place.slot.is_dense()))
    fail("for --grid-from, '{}' must be one to three integers of 32 bits, such as a uvec3", name);
  const auto [x, y, z] = gpu_.info().limits.workgroup_count;
  const auto axes = narrow<std::uint32_t>(std::min<std::size_t>(numbers, 3));
  return {gpu_.compile(ShaderSource::embedded("run/grid_from.comp")), place.block,
          std::array{x, y, z, narrow<std::uint32_t>(pass), place.slot.member->offset / 4, axes}};
}

void Control::reset() const {
  std::vector<std::uint32_t> words(words_.size());
  for (std::size_t pass = 0; pass < groups_.size(); ++pass) {
    if (!can_steer(pass)) continue;
    std::ranges::transform(groups_[pass].axes, &words[status_words + words_per_grid * pass],
                           [](std::size_t count) { return narrow<std::uint32_t>(count); });
  }
  words_.write(bytes_of(std::span(words)));
}

bool Control::can_steer(std::size_t pass) const {
  return std::ranges::equal(groups_[pass].axes, gpu_.info().limits.workgroup_count, std::less_equal());
}

Tensor Control::counts_for(std::size_t pass, Batch& batch, const DeviceData& data) const {
  if (grids_from_.contains(pass)) add(grids_from_.at(pass), batch, data);
  return words_.slice(status_words + words_per_grid * pass, 3);
}

void Control::end_repeat(Batch& batch, const DeviceData& data) const {
  if (until_) add(*until_, batch, data);
}

Staging Control::report(Batch& batch) const {
  Staging status = gpu_.staging(sizeof(Status));
  batch.download(words_.slice(0, status_words), status);
  return status;
}

void Control::add(const Step& step, Batch& batch, const DeviceData& data) const {
  batch.dispatch(step.kernel, {words_, data.blocks.at(step.block)}, {.groups = Extent(1), .push = step.push});
}

}  // namespace gpuc::kernel

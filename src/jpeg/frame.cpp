#include "jpeg/frame.hpp"

#include <bit>

namespace gpuc::jpeg {
namespace {

std::array<std::uint32_t, 2> pair_of(std::size_t x, std::size_t y) {
  return {narrow<std::uint32_t>(x), narrow<std::uint32_t>(y)};
}

std::size_t blocks_in(std::size_t mcus, const JpegScan& scan) {
  return mcus * (scan.across * scan.down + scan.components.size() - 1);
}

}  // namespace

Frame::Frame(const JpegScan& scan)
    : size(pair_of(scan.layout.width, scan.layout.height)),
      mcus(pair_of(ceil_div(size[0], 8 * scan.across), ceil_div(size[1], 8 * scan.down))),
      sampling(pair_of(scan.across, scan.down)),
      components(narrow<std::uint32_t>(scan.components.size())),
      blocks(narrow<std::uint32_t>(blocks_in(std::size_t{mcus[0]} * mcus[1], scan))),
      interval_blocks(scan.restart_interval == 0 ? blocks
                                                 : narrow<std::uint32_t>(blocks_in(scan.restart_interval, scan))) {}

KernelOptions Frame::colour_options() const {
  return {.constants = {{"CHANNELS", components}, {"ACROSS", sampling[0]}, {"DOWN", sampling[1]}}};
}

void add_sums(const Context& gpu, Batch& batch, const Tensor& totals, const std::string& glsl_type) {
  batch.dispatch(gpu.compile(ShaderSource::embedded("jpeg/sums.comp"), {{{"SUM", glsl_type}}}), {totals},
                 {.groups = 1});
}

Staging staging_for(const Context& gpu, std::size_t bytes) {
  return gpu.staging(std::bit_ceil(std::max(bytes, 256 * kibibyte))).slice(0, bytes);
}

}  // namespace gpuc::jpeg

#include "jpeg/frame.hpp"

namespace gpuc::jpeg {
namespace {

std::array<std::uint32_t, 2> pair_of(std::size_t x, std::size_t y) {
  return {narrow<std::uint32_t>(x), narrow<std::uint32_t>(y)};
}

}  // namespace

Frame::Frame(const JpegScan& scan)
    : size(pair_of(scan.layout.width, scan.layout.height)),
      mcus(pair_of(ceil_div(size[0], 8 * scan.across), ceil_div(size[1], 8 * scan.down))),
      sampling(pair_of(scan.across, scan.down)),
      components(narrow<std::uint32_t>(scan.components.size())),
      blocks(narrow<std::uint32_t>(std::size_t{mcus[0]} * mcus[1] * scan.mcu_blocks())) {}

KernelOptions Frame::colour_options() const {
  return {.constants = {{"CHANNELS", components}, {"ACROSS", sampling[0]}, {"DOWN", sampling[1]}}};
}

KernelRequest sums_kernel(const std::string& glsl_type) {
  return {ShaderSource::embedded("jpeg/sums.comp"), {{{"SUM", glsl_type}}}};
}

BatchTable::Item sums_item(BatchTable& table, std::uint32_t totals_at, std::size_t groups) {
  return {table.add_row(std::array{totals_at, narrow<std::uint32_t>(groups)}), 1};
}

}  // namespace gpuc::jpeg

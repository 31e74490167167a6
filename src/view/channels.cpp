#include "view/channels.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::view {
namespace {

using Texel = std::array<std::uint8_t, 4>;

// Appends the next level to the one that ends `texels`. Each new texel is the mean of those that it covers.
void append_half(std::vector<Texel>& texels, std::size_t& width, std::size_t& height) {
  const std::size_t first = texels.size() - width * height;
  const std::size_t new_width = std::max<std::size_t>(width / 2, 1);
  const std::size_t new_height = std::max<std::size_t>(height / 2, 1);
  for (std::size_t y = 0; y < new_height; ++y) {
    for (std::size_t x = 0; x < new_width; ++x) {
      std::array<unsigned, 4> sum{};
      unsigned count = 0;
      for (std::size_t row = y * height / new_height; row < (y + 1) * height / new_height; ++row) {
        for (std::size_t column = x * width / new_width; column < (x + 1) * width / new_width; ++column, ++count)
          std::ranges::transform(sum, texels[first + row * width + column], sum.begin(), std::plus());
      }
      std::ranges::transform(sum, texels.emplace_back().begin(),
                             [&](unsigned total) { return static_cast<std::uint8_t>((total + count / 2) / count); });
    }
  }
  width = new_width;
  height = new_height;
}

}  // namespace

Tensor upload_channels(const Context& gpu, const Channels& channels) {
  std::vector<std::uint32_t> table;
  std::vector<Texel> texels{{0, 0, 0, 255}};
  for (const std::optional<Array>& channel : channels) {
    std::size_t width = channel ? layout_of(*channel).width : 1;
    std::size_t height = channel ? layout_of(*channel).height : 1;
    for (const std::size_t field : {width, height, channel ? texels.size() : 0, std::size_t{0}})
      table.push_back(narrow<std::uint32_t>(field));
    if (!channel) continue;
    for (std::size_t y = height; y-- > 0;) {
      const std::span<const Texel> row = view_as<Texel>(channel->row(y));
      texels.insert(texels.end(), row.begin(), row.end());
    }
    for (; width * height > 1; ++table.back()) append_half(texels, width, height);
  }

  const std::size_t bytes = (table.size() + texels.size()) * sizeof(Texel);
  const std::size_t room = std::min(gpu.info().limits.buffer_range, gpu.memory_budget() / 2);
  if (bytes > room) {
    fail("the channels take {}, and the device has room for {}; shrink them with 'gpuc imgproc --resize'",
         format_size(bytes), format_size(room));
  }
  const Tensor all = gpu.tensor<std::uint32_t>({table.size() + texels.size()});
  all.slice(0, table.size()).write(bytes_of(std::span(table)));
  all.slice(table.size(), texels.size()).write(bytes_of(std::span(texels)));
  return all;
}

}  // namespace gpuc::view

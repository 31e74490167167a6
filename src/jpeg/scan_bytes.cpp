#include "jpeg/scan_bytes.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace gpuc::jpeg {

std::optional<Unstuffed> unstuff(ByteView scan, std::size_t intervals, MutableBytes into) {
  constexpr std::uint8_t first_restart = 0xd0;
  const std::string_view text = text_of(scan);
  std::vector<std::size_t> ends;
  for (std::size_t read = 0, written = 0;;) {
    const std::size_t mark = text.find('\xff', read);
    const std::size_t code = text.find_first_not_of('\xff', mark);  // Any number of them may lead up to a marker.
    if (code == std::string_view::npos) return std::nullopt;
    std::ranges::copy(scan.subspan(read, mark + 1 - read), &into[written]);
    written += mark - read;
    read = code + 1;
    if (scan[code] == 0 && code == mark + 1) {
      ++written;
      continue;
    }
    const bool is_last = ends.size() + 1 == intervals;
    if (!is_last && scan[code] != first_restart + ends.size() % 8) return std::nullopt;
    if (written == (ends.empty() ? 0 : ends.back())) return std::nullopt;
    ends.push_back(written);
    if (is_last) return Unstuffed{std::move(ends), scan[code], scan.subspan(read)};
  }
}

std::size_t cut_into_subsequences(std::span<const std::size_t> interval_ends, std::size_t subsequence_bytes,
                                  std::span<Subsequence> subsequences) {
  std::uint32_t count = 0;
  for (std::uint32_t interval = 0; interval < interval_ends.size(); ++interval) {
    const std::uint32_t first_of_interval = count;
    const std::size_t end = interval_ends[interval];
    for (std::size_t at = interval == 0 ? 0 : interval_ends[interval - 1]; at < end; at += subsequence_bytes)
      subsequences[count++] = {narrow<std::uint32_t>(8 * at), narrow<std::uint32_t>(8 * end), interval,
                               first_of_interval};
  }
  return count;
}

}  // namespace gpuc::jpeg

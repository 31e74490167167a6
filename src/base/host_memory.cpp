#include "base/host_memory.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc {

HostBuffer::HostBuffer(std::size_t size) : size_(size) {
  constexpr std::size_t huge_page = 2 * mebibyte;
  constexpr std::size_t cache_line = 64;
  const bool large = size >= 2 * huge_page;
  if (large) require_host_memory(size, "the data");
  const std::size_t alignment = large ? huge_page : cache_line;
  const std::size_t reserved = round_up(size + 1, alignment);
  data_.reset(static_cast<std::uint8_t*>(std::aligned_alloc(alignment, reserved)));
  if (!data_) fail("out of memory: cannot allocate {}", format_size(size));
  if (large) madvise(data_.get(), reserved, MADV_HUGEPAGE);
}

void require_host_memory(std::size_t size, std::string_view what) {
  struct sysinfo system{};
  if (sysinfo(&system) != 0) return;
  const std::size_t total = (system.totalram + system.totalswap) * system.mem_unit;
  if (size > total)
    fail("{} would need {} of memory; this machine has {}", what, format_size(size), format_size(total));
}

}  // namespace gpuc

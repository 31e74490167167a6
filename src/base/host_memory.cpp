#include "base/host_memory.hpp"

#include <atomic>
#include <fstream>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr int advise_collapse = 25;  // MADV_COLLAPSE, from Linux 6.1.

// The machine's memory and swap, or less under a container's cap or ulimit -v.
std::size_t usable_memory() {
  struct sysinfo system{};
  if (sysinfo(&system) != 0) return SIZE_MAX;
  std::size_t memory = system.totalram * system.mem_unit;
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t cap = 0; std::ifstream(path) >> cap) memory = std::min(memory, cap);
  }
  return std::min<std::size_t>(memory + system.totalswap * system.mem_unit, address_space_limit().value_or(SIZE_MAX));
}

// Allocates the pages of a mapping of tmpfs, as huge pages where it can. Small pages are seven times as slow, since
// threads contend for the file's index. MADV_COLLAPSE skips a range with no page in it, so each gets one first.
bool claim_huge_pages(MutableBytes bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += huge_page) madvise(&bytes[at], 1, MADV_POPULATE_WRITE);
  madvise(bytes.data(), round_down(bytes.size(), huge_page), advise_collapse);
  return madvise(bytes.data(), bytes.size(), MADV_POPULATE_WRITE) == 0;
}

}  // namespace

HostBuffer::HostBuffer(std::size_t size) : size_(size) {
  constexpr std::size_t cache_line = 64;
  const bool large = size >= 2 * huge_page;
  if (large) require_host_memory(size, "the data");
  const std::size_t alignment = large ? huge_page : cache_line;
  const std::size_t reserved = round_up(size + 1, alignment);
  data_.reset(static_cast<std::uint8_t*>(std::aligned_alloc(alignment, reserved)));
  if (!data_) fail("out of memory: cannot allocate {}", format_size(size));
  if (large) madvise(data_.get(), reserved, MADV_HUGEPAGE);
}

std::optional<HostBuffer> HostBuffer::map(int descriptor, std::size_t offset, std::size_t size) {
  const std::size_t lead = offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* start = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor,
                     narrow<off_t>(offset - lead));
  if (start == MAP_FAILED) return std::nullopt;
  const MutableBytes mapping(static_cast<std::uint8_t*>(start), lead + size);
  HostBuffer buffer;
  buffer.data_ = {&mapping[lead], Free{mapping}};
  buffer.size_ = size;
  return buffer;
}

std::optional<HostBuffer> HostBuffer::map_for_writing(int descriptor, std::size_t offset, std::size_t size,
                                                      std::size_t threads) {
  // A huge page must be as aligned in memory as it is in the file.
  const std::size_t lead = offset % huge_page;
  const std::size_t reserved = lead + size + huge_page;
  auto* start = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return std::nullopt;
  const MutableBytes reservation(static_cast<std::uint8_t*>(start), reserved);
  const MutableBytes pages = reservation.subspan(-reinterpret_cast<std::uintptr_t>(start) % huge_page, lead + size);
  HostBuffer buffer;
  buffer.data_ = {pages.subspan(lead).data(), Free{reservation}};
  buffer.size_ = size;
  if (mmap(pages.data(), pages.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
           narrow<off_t>(offset - lead)) == MAP_FAILED)
    return std::nullopt;

  std::atomic<bool> has_room = true;
  parallel_ranges(pages.size(), 8 * huge_page, threads, [&](std::size_t begin, std::size_t end) {
    if (has_room && !claim_huge_pages(pages.subspan(begin, end - begin))) has_room = false;
  });
  return has_room ? std::optional(std::move(buffer)) : std::nullopt;
}

// MADV_POPULATE_READ would hold a lock that other threads need for mapping anything.
void prefault(ByteView bytes) {
  constexpr std::size_t mapped_by_one_fault = 64 * kibibyte;
  for (std::size_t at = 0; at < bytes.size(); at += mapped_by_one_fault) {
    [[maybe_unused]] const volatile std::uint8_t touched = bytes[at];
  }
}

void HostBuffer::Free::operator()(std::uint8_t* data) const {
  if (mapping.empty()) {
    std::free(data);
  } else {
    munmap(mapping.data(), mapping.size());
  }
}

void reserve_bulk(Bytes& bytes, std::size_t size) {
  bytes.reserve(size);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(bytes.data()) % huge_page;
  if (size >= lead + 2 * huge_page) madvise(bytes.data() + lead, (size - lead) / huge_page * huge_page, MADV_HUGEPAGE);
}

std::optional<std::size_t> address_space_limit() {
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return addresses.rlim_cur == RLIM_INFINITY ? std::nullopt : std::optional<std::size_t>(addresses.rlim_cur);
}

bool has_address_space(std::size_t size) {
  if (!address_space_limit()) return true;
  auto* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED && munmap(start, size) == 0;
}

std::string address_space_advice() {
  const std::optional<std::size_t> limit = address_space_limit();
  return limit ? fmt::format("ulimit -v allows only {} of address space; raise it", format_size(*limit)) : "";
}

void require_host_memory(std::size_t size, std::string_view what) {
  static const std::size_t total = usable_memory();
  if (size > total)
    fail("{} would need {} of memory; this process may have {}", what, format_size(size), format_size(total));
}

}  // namespace gpuc

#include "base/host_memory.hpp"

#include <fstream>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr std::size_t huge_page = 2 * mebibyte;

// The machine's, less any cap from ulimit -v or a container.
std::size_t usable_memory() {
  struct sysinfo system{};
  if (sysinfo(&system) != 0) return SIZE_MAX;
  std::size_t memory = system.totalram * system.mem_unit;
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t cap = 0; std::ifstream(path) >> cap) memory = std::min(memory, cap);
  }
  return std::min<std::size_t>(memory + system.totalswap * system.mem_unit, address_space_limit().value_or(SIZE_MAX));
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

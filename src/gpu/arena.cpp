#include "gpu/arena.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/checked.hpp"

namespace gpuc {
namespace {

std::size_t aligned_size(std::size_t bytes) { return round_up(bytes, arena_alignment); }

// Two sizes to each doubling.
std::size_t coarse_size(std::size_t bytes) {
  return round_up(bytes, std::bit_floor(std::max(bytes, 512 * kibibyte)) / 2);
}

bool is_followed_by(const Staging& first, const Staging& next) {
  return first.shares_allocation_with(next) && first.offset() + aligned_size(first.bytes().size()) == next.offset();
}

}  // namespace

std::vector<Tensor> suballocate(const Context& gpu, std::span<const std::size_t> sizes) {
  std::size_t total = 0;
  for (const std::size_t size : sizes) total += aligned_size(size);
  // Batches differ in size. Rounding up to a power of two lets the pool reuse their buffers, if memory allows it.
  const std::size_t coarse = std::bit_ceil(std::max(total, mebibyte));
  const bool has_room = coarse <= std::min(gpu.memory_budget() / 16, 2 * gibibyte);
  const Tensor whole = gpu.tensor<std::uint8_t>({has_room ? coarse : total});
  std::vector<Tensor> parts;
  parts.reserve(sizes.size());
  for (std::size_t next = 0; const std::size_t size : sizes) {
    parts.push_back(whole.slice(next, size));
    next += aligned_size(size);
  }
  return parts;
}

Tensor spanning(std::span<const Tensor> parts) {
  std::size_t begin = SIZE_MAX;
  std::size_t end = 0;
  for (const Tensor& part : parts) {
    begin = std::min(begin, part.offset());
    end = std::max(end, part.offset() + part.size_bytes());
  }
  return parts.front().allocation().slice(begin, end - begin);
}

Staging reusable_staging(const Context& gpu, std::size_t bytes) {
  constexpr std::size_t worth_fitting = 16 * mebibyte;
  return bytes > worth_fitting ? gpu.staging(bytes)
                               : gpu.staging(coarse_size(std::max<std::size_t>(bytes, 1))).slice(0, bytes);
}

Staging StagingArena::allocate(std::size_t bytes) {
  constexpr std::size_t chunk = 2 * mebibyte;
  if (bytes > chunk / 2) return reusable_staging(gpu_, bytes);
  const std::size_t size = aligned_size(bytes);
  const std::scoped_lock lock(mutex_);
  if (!free_ || free_->bytes().size() < size) free_ = gpu_.staging(chunk);
  Staging slice = free_->slice(0, bytes);
  free_ = free_->slice(size, free_->bytes().size() - size);
  return slice;
}

std::vector<Tensor> upload_all(const Context& gpu, Batch& batch, std::span<const Staging> sources) {
  if (sources.empty()) return {};
  std::vector<std::size_t> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return sources[i].bytes().data(); });
  std::vector<std::size_t> sizes;
  sizes.reserve(order.size());
  for (const std::size_t i : order) sizes.push_back(sources[i].bytes().size());
  const std::vector<Tensor> sorted = suballocate(gpu, sizes);

  for (std::size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
    while (end < order.size() && is_followed_by(sources[order[end - 1]], sources[order[end]])) ++end;
    const Staging& first = sources[order[begin]];
    const Tensor target = spanning(std::span(sorted).subspan(begin, end - begin));
    batch.upload(first.allocation().slice(first.offset(), target.size()), target);
  }
  std::vector<Tensor> tensors = sorted;
  for (std::size_t i = 0; i < order.size(); ++i) tensors[order[i]] = sorted[i];
  return tensors;
}

std::vector<Staging> download_all(const Context& gpu, Batch& batch, std::span<const Tensor> parts) {
  if (parts.empty()) return {};
  const Tensor all = spanning(parts);
  const Staging whole = reusable_staging(gpu, all.size());
  batch.download(all, whole);
  std::vector<Staging> slices;
  slices.reserve(parts.size());
  for (const Tensor& part : parts) slices.push_back(whole.slice(part.offset() - all.offset(), part.size_bytes()));
  return slices;
}

}  // namespace gpuc

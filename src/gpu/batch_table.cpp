#include "gpu/batch_table.hpp"

#include "gpu/arena.hpp"

namespace gpuc {

std::uint32_t BatchTable::add_words(std::span<const std::uint32_t> words) { return add_bytes(bytes_of(words)); }

std::uint32_t BatchTable::add_floats(std::span<const float> values) { return add_bytes(bytes_of(values)); }

// The directory has each item's first workgroup and its row.
Launch BatchTable::launch_for(std::span<const Item> items) {
  std::vector<std::uint32_t> directory;
  directory.reserve(2 * items.size());
  std::size_t groups = 0;
  for (const Item& item : items) {
    directory.insert(directory.end(), {narrow<std::uint32_t>(groups), item.row});
    groups += item.groups;
  }
  const std::array push{add_words(directory), narrow<std::uint32_t>(items.size()), items.empty() ? 0 : items[0].row};
  return {.groups = groups, .push = push};
}

Tensor BatchTable::upload(const Context& gpu, Batch& batch) const {
  const Staging staging = reusable_staging(gpu, bytes_.size());
  std::ranges::copy(bytes_, staging.bytes().begin());
  return upload_all(gpu, batch, {&staging, 1})[0];
}

std::uint32_t BatchTable::add_bytes(ByteView bytes) {
  const auto start = narrow<std::uint32_t>(bytes_.size() / sizeof(std::uint32_t));
  append(bytes_, bytes);
  return start;
}

}  // namespace gpuc

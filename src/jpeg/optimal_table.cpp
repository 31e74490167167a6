#include "jpeg/optimal_table.hpp"

#include <algorithm>
#include <queue>

namespace gpuc::jpeg {
namespace {

// It gets the code of all ones, which the standard forbids to any real symbol.
constexpr std::size_t reserved_symbol = 256;

struct CodeLength {
  std::size_t length;
  std::size_t symbol;
  auto operator<=>(const CodeLength&) const = default;
};

// Huffman's method. Among equal counts the highest symbol goes first, and a pair takes the place of its first.
std::vector<CodeLength> unlimited_lengths(std::span<const std::uint32_t> counts) {
  struct Tree {
    std::uint64_t count;
    std::size_t symbol;
    std::size_t node;
    bool operator<(const Tree& other) const { return std::tie(other.count, symbol) < std::tie(count, other.symbol); }
  };
  std::vector<CodeLength> leaves;
  std::priority_queue<Tree> trees;
  for (std::size_t symbol = 0; symbol <= reserved_symbol; ++symbol) {
    const std::uint32_t count = symbol == reserved_symbol ? 1 : counts[symbol];
    if (count == 0) continue;
    trees.push({count, symbol, leaves.size()});
    leaves.push_back({0, symbol});
  }
  std::vector<std::size_t> parents(2 * leaves.size() - 1);
  for (std::size_t node = leaves.size(); node < parents.size(); ++node) {
    const Tree first = trees.top();
    trees.pop();
    const Tree second = trees.top();
    trees.pop();
    parents[first.node] = parents[second.node] = node;
    trees.push({first.count + second.count, first.symbol, node});
  }
  std::vector<std::size_t> depths(parents.size());
  for (std::size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) leaves[leaf].length = depths[leaf];
  return leaves;
}

// Two codes that are too long give way: one takes their parent's place, and the other shares a shorter code's.
void limit_lengths(std::vector<std::size_t>& codes_of_length, std::size_t longest) {
  for (std::size_t length = codes_of_length.size() - 1; length > longest; --length) {
    while (codes_of_length[length] > 0) {
      std::size_t shorter = length - 2;
      while (codes_of_length[shorter] == 0) --shorter;
      codes_of_length[length] -= 2;
      codes_of_length[length - 1] += 1;
      codes_of_length[shorter + 1] += 2;
      codes_of_length[shorter] -= 1;
    }
  }
}

}  // namespace

HuffmanTable optimal_table(std::span<const std::uint32_t> counts) {
  HuffmanTable table;
  std::vector<CodeLength> codes = unlimited_lengths(counts);
  std::ranges::sort(codes);
  std::vector<std::size_t> codes_of_length(std::max(codes.back().length, table.counts.size()) + 1);
  for (std::size_t next = 0; const auto& [length, symbol] : codes) {
    ++codes_of_length[length];
    if (symbol != reserved_symbol) table.symbols.at(next++) = narrow<std::uint8_t>(symbol);
  }
  limit_lengths(codes_of_length, table.counts.size());
  // The reserved symbol has the last of the longest codes.
  std::size_t longest = table.counts.size();
  while (longest > 0 && codes_of_length[longest] == 0) --longest;
  --codes_of_length[longest];
  for (std::size_t i = 0; i < table.counts.size(); ++i)
    table.counts.at(i) = narrow<std::uint8_t>(codes_of_length[i + 1]);
  return table;
}

}  // namespace gpuc::jpeg

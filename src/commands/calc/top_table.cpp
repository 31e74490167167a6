#include "commands/calc/top_table.hpp"

#include "base/fail.hpp"

namespace gpuc::calc {
namespace {

// In the fewest digits that give the value back in its own type.
std::string text_of_result(long double value, Type type) {
  if (type == Type::F32) return fmt::format("{}", static_cast<float>(value));
  return type == Type::F64 ? fmt::format("{}", static_cast<double>(value))
                           : fmt::format("{}", static_cast<Integer>(value));
}

}  // namespace

void write_top(const Request& request, const Problem& problem, const Processor& processor, const Watcher& watcher,
               ArrayOutput& output) {
  if (const std::optional<char> separator = output.text_separator()) {
    output.begin_text(fmt::format("row{0}rank{0}index{0}value\n", *separator));
    return find_top(processor, problem.formula, *request.top, watcher, [&](std::span<const TopEntry> entries) {
      std::string text;
      for (const auto& [row, rank, index, value] : entries)
        text += fmt::format("{1}{0}{2}{0}{3}{0}{4}\n", *separator, row, rank, index,
                            text_of_result(value, problem.formula.result().type));
      output.append(bytes_of(text));
    });
  }
  std::vector<double> table;
  find_top(processor, problem.formula, *request.top, watcher, [&](std::span<const TopEntry> entries) {
    for (const auto& [row, rank, index, value] : entries) {
      if (static_cast<double>(value) != value)
        fail("f64 would round {}; write the top values as CSV", static_cast<Integer>(value));
      table.insert(table.end(), {static_cast<double>(row), static_cast<double>(rank), static_cast<double>(index),
                                 static_cast<double>(value)});
    }
  });
  output.begin({DType::F64, {table.size() / 4, 4}});
  output.append(bytes_of(std::span(table)));
}

Json top_as_json(const Request& request, const Problem& problem, const Processor& processor, const Watcher& watcher) {
  Json rows = Json::array();
  find_top(processor, problem.formula, *request.top, watcher, [&](std::span<const TopEntry> entries) {
    for (const auto& [row, rank, index, value] : entries)
      rows.push_back({{"row", row},
                      {"rank", rank},
                      {"index", index},
                      {"value", exact_number(value, is_whole(problem.formula.result().type))}});
  });
  return rows;
}

Json exact_number(long double value, bool is_whole) {
  if (is_whole && value >= 0x1p53 && value < 0x1p64) return static_cast<std::uint64_t>(value);
  if (is_whole && value <= -0x1p53 && value >= -0x1p63) return static_cast<std::int64_t>(value);
  return static_cast<double>(value);
}

}  // namespace gpuc::calc

#include "commands/info/sentence.hpp"

#include "base/dtype.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::info {
namespace {

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string listed_numbers(const Json& numbers) {
  std::vector<std::string> texts;
  for (const Json& number : numbers) texts.push_back(fmt::format("{:.6g}", number.get<double>()));
  return join(texts, ",");
}

std::string size_and_type(const Json& facts) {
  const std::string format = facts["format"];
  if (facts.contains("arrays")) return fmt::format("{} of {}", format, counted(facts["arrays"].size(), "array"));
  if (facts.contains("dtype"))
    return fmt::format("{} {} {}", format, format_shape(facts["shape"].get<Shape>()),
                       facts["dtype"].get<std::string>());
  const std::string model = facts["model"];
  const bool has_alpha = facts["channels"].get<int>() % 2 == (model == "cmyk" ? 1 : 0);
  return fmt::format("{} {}x{}, {}-bit {}{}", format, facts["width"].get<std::size_t>(),
                     facts["height"].get<std::size_t>(), facts["depth"].get<int>(), model,
                     has_alpha ? " with alpha" : "");
}

}  // namespace

std::string sentence_for(const Json& facts) {
  std::vector<std::string> parts;
  if (facts.contains("format")) parts.push_back(size_and_type(facts));
  if (facts.contains("files")) parts.push_back(counted(facts["files"], "file"));
  if (facts.value("frames", 1U) > 1) parts.push_back(counted(facts["frames"], "frame"));
  if (facts.value("georeferenced", false)) parts.emplace_back("georeferenced");
  for (const std::string key : {"nodata", "profile", "date", "hash"}) {
    const auto fact = facts.find(key);
    if (fact != facts.end() && !fact->is_null())
      parts.push_back(key + " " + (fact->is_string() ? fact->get<std::string>() : fact->dump()));
  }
  if (facts.value("has_position", false)) parts.emplace_back("has a position");
  for (const std::string key : {"mean", "std"}) {
    if (facts.contains(key)) parts.push_back(key + " " + listed_numbers(facts[key]));
  }
  const std::string input = facts.value("input", "all");
  std::string text = printable(fmt::format("{}: {}", input, join(parts, ", "))) + "\n";
  for (const Json& array : facts.value("arrays", Json::array())) {
    const std::string form = array["dtype"].is_null()
                                 ? "of a type that gpuc does not read"
                                 : format_shape(array["shape"].get<Shape>()) + " " + array["dtype"].get<std::string>();
    text += printable(fmt::format("{}:{}: {}", input, array["name"].get<std::string>(), form)) + "\n";
  }
  return text;
}

}  // namespace gpuc::info

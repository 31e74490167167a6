#include "commands/calc/request_stream.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "calc/expression.hpp"

namespace gpuc::calc {
namespace {

constexpr auto plain_keys = std::to_array<std::string_view>(
    {"output", "format", "window", "range", "nodata", "result-nodata", "dtype", "histogram", "colormap", "header",
     "index", "scale", "align", "missing", "size", "compress", "top", "percentiles", "zones"});

// As it would stand on the command line.
std::string text_of_value(const Json& value) {
  if (!value.is_string() && !value.is_number()) fail("expected text or a number, not {}", value.type_name());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void require_keys(const Json& object, const std::vector<std::string>& known) {
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) == 0) fail("unknown key '{}'; the keys are {}", key, join(known, ", "));
  }
}

void require_object(const Json& value) {
  if (!value.is_object()) fail("expected an object, not {}", value.type_name());
}

// One value, or a list of them between commas.
std::string text_of_list(const Json& value) {
  if (!value.is_array()) return text_of_value(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(text_of_value(item));
  return join(items, ",");
}

std::string option_text(std::string_view key, const Json& value) {
  const auto at = [&](const auto& place) { return text_of_value(value.at(place)); };
  if ((key == "header" || key == "index") && value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (key == "range" && value.is_array() && value.size() == 2) return at(0U) + ":" + at(1U);
  if (key == "percentiles") return text_of_list(value);
  if (key == "size" && value.is_array() && value.size() == 2) return at(0U) + "x" + at(1U);
  if (key == "size" && value.is_object()) {
    require_keys(value, {"width", "height"});
    if (value.size() != 2) fail("expected width and height");
    return at("width") + "x" + at("height");
  }
  if (key == "window" && value.is_array() && value.size() == 4)
    return fmt::format("{}x{}+{}+{}", at(2U), at(3U), at(0U), at(1U));
  if (key != "window" || !value.is_object()) return text_of_value(value);
  require_keys(value, {"x", "y", "width", "height"});
  if (value.size() != 4) fail("expected x, y, width and height");
  return fmt::format("{}x{}+{}+{}", at("width"), at("height"), at("x"), at("y"));
}

void bind_input(Request& request, const std::string& name, const Json& value) {
  if (!value.is_object()) return request.bind(name, text_of_value(value));
  require_keys(value, {"file", "band", "bands", "array", "columns", "nodata"});
  if (!value.contains("file")) fail("'{}' has no file", name);
  request.bind(name, "-");
  Source& source = request.sources[name];
  source.path = text_of_value(value["file"]);
  for (const std::string key : {"band", "bands", "array", "columns"}) {
    if (!value.contains(key)) continue;
    if (source.part) fail("'{}' can have only one of band, bands, array and columns", name);
    source.part = text_of_list(value[key]);
    if (key == "columns" && value[key].is_array()) *source.part += ',';
    if (key.starts_with("band") && !parse_counts(*source.part, ','))
      fail("the band of '{}' must be written as a whole number", name);
  }
  if (value.contains("nodata")) source.nodata = parse_no_data(text_of_value(value["nodata"]));
  if (value.contains("nodata") && !source.nodata) fail("the nodata of '{}' is not a number", name);
}

void apply(Request& request, const std::string& key, const Json& value) {
  if (key == "version" && value != 1) fail("this gpuc reads version 1");
  if (key == "expression") request.expression = text_of_value(value);
  if (key == "stats" || key == "force") {
    if (!value.is_boolean()) fail("expected true or false");
    (key == "stats" ? request.stats : request.force) = value.get<bool>();
  }
  if (std::ranges::count(plain_keys, key) > 0) request.set(key, option_text(key, value));
  if (key != "inputs" && key != "let") return;
  require_object(value);
  for (const auto& [name, meaning] : value.items()) {
    if (key == "inputs") {
      bind_input(request, name, meaning);
    } else {
      request.bind(name, "0");
      request.definitions[name] = text_of_value(meaning);
    }
  }
}

}  // namespace

std::optional<std::string> next_request(Input& input) {
  std::string text;
  std::size_t depth = 0;
  bool quoted = false;
  bool escaped = false;
  while (!input.at_end()) {
    const auto byte = static_cast<char>(input.peek(1)[0]);
    if (byte == '{' && text.ends_with('\n') && !trim(text).ends_with(':')) break;  // The last one was left open.
    input.read(1);
    if (text.empty() && static_cast<unsigned char>(byte) <= ' ') continue;
    text += byte;
    if (text == "\xef\xbb\xbf") text.clear();
    if (text == "\xff\xfe" || text == "\xfe\xff") fail("{}: it is UTF-16; save it as UTF-8", input.name());
    if (text.size() > max_request_bytes)
      fail("{}: a request is longer than {}", input.name(), format_size(max_request_bytes));
    if (byte == '\n' && (quoted || depth == 0)) break;
    if (std::exchange(escaped, false)) continue;
    escaped = quoted && byte == '\\';
    if (byte == '"') quoted = !quoted;
    if (!quoted && byte == '{') ++depth;
    if (quoted || byte != '}' || depth == 0) continue;
    if (--depth == 0) break;
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

Json parse_request(const std::string& text) {
  try {
    Json request = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (narrow<std::size_t>(depth) > max_request_depth) fail("it is nested more than {} deep", max_request_depth);
      return true;
    });
    require_object(request);
    return request;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail("not JSON: {}", cause.substr(cause.find(']') + 2));
  }
}

Request request_from(const Json& json, Request request) {
  std::vector<std::string> keys{"version", "id", "expression", "inputs", "let", "stats", "force"};
  keys.insert(keys.end(), plain_keys.begin(), plain_keys.end());
  require_keys(json, keys);
  for (const auto& [key, value] : json.items()) {
    try {
      if (!value.is_null()) apply(request, key, value);
    } catch (const Error& error) {
      fail("{}: {}", key, error.what());
    }
  }
  if (request.expression.empty()) fail("it has no expression");
  return request;
}

}  // namespace gpuc::calc

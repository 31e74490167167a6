#include "runtime/profile_report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/json.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

const char* name_of(Profiler::Clock clock) { return clock == Profiler::Clock::Host ? "host" : "device"; }

}  // namespace

std::string profile_table(const Profiler& profiler) {
  struct Stage {
    Profiler::Span total;
    std::size_t calls;
  };
  std::vector<Stage> stages;
  for (const Profiler::Span& span : profiler.spans()) {
    const auto stage = std::ranges::find_if(
        stages, [&](const Stage& s) { return s.total.name == span.name && s.total.clock == span.clock; });
    if (stage == stages.end()) {
      stages.push_back({span, 1});
    } else {
      stage->total.duration_ms += span.duration_ms;
      ++stage->calls;
    }
  }
  using enum Table::Align;
  Table table({Left, Left, Right, Right});
  table.add({"stage", "clock", "calls", "ms"});
  for (const auto& [total, calls] : stages) {
    table.add({total.name, name_of(total.clock), std::to_string(calls), fmt::format("{:.3f}", total.duration_ms)});
  }
  table.add({"total (stages overlap)", "host", "", fmt::format("{:.3f}", profiler.now_ms())});
  return table.render();
}

std::string chrome_trace(const Profiler& profiler) {
  Json events = Json::array();
  events.push_back({{"name", "thread_name"}, {"ph", "M"}, {"pid", 1}, {"tid", 0}, {"args", {{"name", "device"}}}});
  for (const Profiler::Span& span : profiler.spans()) {
    events.push_back({{"name", span.name},
                      {"cat", name_of(span.clock)},
                      {"ph", "X"},
                      {"ts", span.start_ms * 1000},
                      {"dur", span.duration_ms * 1000},
                      {"pid", 1},
                      {"tid", span.thread}});
  }
  return json_line({{"traceEvents", events}, {"displayTimeUnit", "ms"}});
}

}  // namespace gpuc

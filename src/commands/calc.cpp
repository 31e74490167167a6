#include "commands/calc.hpp"

#include <cmath>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/calc/answer.hpp"
#include "commands/calc/request_stream.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

using namespace calc;

std::string figure(const Json& number) {
  return number.is_number_float() ? fmt::format("{}", number.get<double>()) : number.dump();
}

std::string text_of_report(const Json& report) {
  Table table;
  for (const char* key : {"count", "min", "max", "sum", "mean", "std"}) {
    if (report.contains(key)) table.add({key, figure(report[key])});
  }
  const Json percentiles = report.value("percentiles", Json::object());
  for (const auto& [percent, value] : percentiles.items()) table.add({percent + "%", figure(value)});
  std::string text = table.render();
  if (report.contains("zones")) {
    text += text.empty() ? "zone,count,min,max,sum,mean,std\n" : "\nzone,count,min,max,sum,mean,std\n";
    for (const Json& zone : report["zones"]) {
      std::vector<std::string> figures;
      for (const Json& value : zone) figures.push_back(figure(value));
      text += join(figures, ",") + "\n";
    }
  }
  if (report.contains("histogram")) {
    const Json& edges = report["histogram"]["edges"];
    text += text.empty() ? "from,to,count\n" : "\nfrom,to,count\n";
    for (std::size_t i = 0; i + 1 < edges.size(); ++i)
      text +=
          fmt::format("{},{},{}\n", figure(edges[i]), figure(edges[i + 1]), figure(report["histogram"]["counts"][i]));
  }
  if (report.contains("median_ms")) {
    text += fmt::format("{} cells in {:.4g} ms of device time: {:.4g} GB/s\n", figure(report["timed_cells"]),
                        report["median_ms"].get<double>(), report["gb_per_second"].get<double>());
  }
  return text;
}

std::ptrdiff_t stdin_readers_of(const Request& request) {
  return std::ranges::count_if(request.sources, [](const auto& named) { return named.second.path == "-"; });
}

void answer_one(Request request, Job& job) {
  require_one_stdin_reader(stdin_readers_of(request));
  const bool wants_table = request.top && !job.options.json;
  const bool wants_only_values = !request.has_report() && !job.options.json && !request.colour_map;
  if (!request.output && (request.format || wants_table || wants_only_values)) request.output = "-";
  OpenFiles files(job);
  const Json report = answer(request, files, job);
  job.print(job.options.json ? json_line(report) : text_of_report(report));
}

// Each request gets one line in answer, whatever is wrong with it.
void answer_stream(Input input, const Request& defaults, Job& job) {
  OpenFiles files(job);
  bool any_failed = false;
  for (std::size_t number = 1; const std::optional<std::string> text = next_request(input); ++number) {
    Json reply{{"status", "ok"}};
    try {
      const Json json = parse_request(*text);
      if (json.contains("id")) reply["id"] = json["id"];
      const Request request = request_from(json, defaults);
      require_one_stdin_reader(stdin_readers_of(request) + 1);  // The requests come from there.
      if (request.output && job.call.is_stdout(*request.output)) fail("stdout is for the answers; name an output file");
      reply.update(answer(request, files, job));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Job && error.kind() != ErrorKind::Usage) throw;
      job.log.error(fmt::format("request {}: {}", number, error.what()));
      reply.update({{"status", "error"}, {"error", error.what()}});
      any_failed = true;
    }
    job.print(json_line(reply));
  }
  if (any_failed) throw AlreadyReported();
}

Request read_request(Input input, const Request& defaults) {
  const std::string text = normalise_text(text_of(input.peek(max_request_bytes + 1)));
  return with_context(input.name(), [&] {
    if (text.size() > max_request_bytes) fail("a request is at most {}", format_size(max_request_bytes));
    return request_from(parse_request(text), defaults);
  });
}

}  // namespace

void run_calc(const CalcOptions& options, Job& job) {
  if (options.words.empty() && !options.request_file)
    fail_usage("calc needs an expression, or --request; see 'gpuc calc --help'");
  Request request = options.request;
  if (!options.request_file) request.expression = options.words[0];
  for (const std::string& word : std::span(options.words).subspan(options.request_file ? 0 : 1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos)
      fail_usage("expected NAME=FILE, not '{}'; an expression with spaces needs quotes, and so does 'NAME=*.tif'",
                 word);
    const std::string name = word.substr(0, equals);
    if (request.sources.contains(name) || request.definitions.contains(name)) fail_usage("'{}' is given twice", name);
    request.bind(name, word.substr(equals + 1));
  }

  job.use_vulkan("calc");
  if (options.request_file == "-") return answer_stream(job.call.open("-"), request, job);
  answer_one(options.request_file ? read_request(job.call.open(*options.request_file), request) : request, job);
}

}  // namespace gpuc

#include "serve/command.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/buffer.hpp"
#include "serve/detach.hpp"
#include "serve/message.hpp"
#include "serve/server.hpp"
#include "serve/socket.hpp"
#include "serve/worker.hpp"
#include "term/table.hpp"

namespace gpuc::serve {
namespace {

constexpr int reply_timeout_ms = 10'000;

void show_status(const std::filesystem::path& path, Job& job) {
  const Descriptor socket = connect_to(path);
  if (!socket) fail("{}: no server is running there", path.string());
  const std::optional<Message> reply =
      send_message(socket, {"status"}) ? receive_message(socket, reply_timeout_ms) : std::nullopt;
  if (!reply || !reply->is("status", 1)) fail("{}: the server does not answer", path.string());
  Json status = Json::parse(reply->words[1]);
  status["socket"] = path.string();
  if (job.options.json) return job.print(json_line(status));
  Table table;
  table.add({"server", fmt::format("process {} at {}", status["pid"].dump(), printable(path.string()))});
  table.add({"device", fmt::format("{}, with {} in use", status["device"].get<std::string>(),
                                   format_size(status["device_bytes"]))});
  table.add({"jobs", fmt::format("{} running, {} finished", status["jobs"]["running"].dump(),
                                 status["jobs"]["finished"].dump())});
  table.add({"kernels", fmt::format("{} cache hits, {} misses", status["cache"]["hits"].dump(),
                                    status["cache"]["misses"].dump())});
  if (!status["lost_buffers"].empty()) table.add({"lost", join(status["lost_buffers"], ", ")});
  table.add({"buffers", std::to_string(status["buffers"].size())});
  job.print(table.render() + buffer_table(status["buffers"]));
}

void stop(const std::filesystem::path& path, Job& job) {
  const Descriptor socket = connect_to(path);
  if (!socket) return job.log.notice(fmt::format("{}: no server is running there", path.string()));
  if (send_message(socket, {"stop"})) receive_message(socket, reply_timeout_ms);
  if (connect_to(path)) fail("{}: the server does not answer", path.string());
}

}  // namespace

void run_serve(const ServeOptions& options, const CommandParser& parse_command, Job& job) {
  if (std::ranges::count(std::array{options.detach, options.status, options.stop}, true) > 1)
    fail_usage("give only one of --detach, --status and --stop");
  if (options.is_worker) return run_worker(parse_command, job);
  const std::filesystem::path path = socket_path(job.call);
  if (options.status) return show_status(path, job);
  if (options.stop) return stop(path, job);
  if (job.cpu_was_asked()) fail_usage("serve keeps a Vulkan device open, so it cannot go with --device cpu");
  if (!options.detach) return serve(options.idle_seconds, parse_command, job);
  if (connect_to(path))
    return job.log.notice(
        fmt::format("{}: a server is running there already, and keeps its own options", path.string()));
  start_detached(options.idle_seconds, job);
}

}  // namespace gpuc::serve

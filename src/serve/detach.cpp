#include "serve/detach.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "runtime/exit_code.hpp"
#include "serve/socket.hpp"

namespace gpuc::serve {

// It holds neither our stdio nor our working directory, so a pipeline that started it can end.
void start_detached(double idle_seconds, Job& job) {
  const std::filesystem::path path = socket_path(job.call);
  std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe"), "serve", "--quiet",
                                 fmt::format("--idle={}", idle_seconds), "--device=" + job.options.device.text};
  if (job.options.max_memory) words.push_back(fmt::format("--max-memory={}", *job.options.max_memory));
  auto variables = job.call.environment;
  if (job.call.variable("GPUC_SOCKET")) variables["GPUC_SOCKET"] = path;
  if (job.call.variable("GPUC_CACHE_DIR"))
    variables["GPUC_CACHE_DIR"] = std::filesystem::absolute(job.call.cache_folder());
  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));

  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  const Descriptor error_output(memfd_create("stderr", MFD_CLOEXEC));
  const pid_t child = spawn({words, environment, {nothing.get(), nothing.get(), error_output.get()}, "/", true});
  int status = 0;
  while (!connect_to(path)) {
    throw_if_cancelled(job.call.stop);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (waitpid(child, &status, WNOHANG) == 0) continue;
    const std::string said =
        read_text_file(fmt::format("/proc/self/fd/{}", error_output.get()), "the server's messages");
    const std::string_view cause = trim(std::string_view(said).substr(said.starts_with("gpuc:") ? 5 : 0));
    if (WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(ExitCode::NoDevice)) fail_device("{}", cause);
    // Another may have been started at the same moment, and be opening the device.
    for (int tries = 0; tries < 1000 && cause.find("already") != std::string_view::npos; ++tries) {
      if (connect_to(path)) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    fail("{}", cause.empty() ? "the server ended as it started" : cause);
  }
  job.log.detail(fmt::format("process {} is serving at {}", child, path.string()));
}

}  // namespace gpuc::serve

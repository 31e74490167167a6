#include "commands/reloader.hpp"

#include <condition_variable>

#include "base/error.hpp"
#include "base/timing.hpp"

namespace gpuc {

std::vector<ShaderSource> read_shaders(const std::vector<std::string>& paths, const Invocation& call) {
  std::vector<ShaderSource> files;
  for (const std::string& path : paths) {
    Input input = call.open(path);
    files.push_back(
        {input.name(), std::string(text_of(input.read_rest())), ShaderSource::Origin::File, call.working_directory});
  }
  return files;
}

FileWatcher::FileWatcher(std::vector<ShaderSource> files, Reload reload)
    : files_(std::move(files)), reload_(std::move(reload)) {
  std::error_code ignored;
  for (const ShaderSource& file : files_)
    is_watched_.push_back(std::filesystem::is_regular_file(file.folder / file.name, ignored));
  if (std::ranges::count(is_watched_, true) > 0)
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

// Compiling what has not changed costs only a reading of its includes. A failure is not cached, and may be fixed in
// any of them, so it is tried again now and then.
void FileWatcher::watch(const std::stop_token& stop) {
  using Texts = std::vector<std::optional<std::string>>;
  constexpr std::chrono::milliseconds interval(40);
  constexpr double retry_ms = 500;
  Texts seen;
  Texts failed;
  Stopwatch since_try;
  std::mutex idle;
  std::condition_variable_any never;
  for (std::unique_lock lock(idle); !never.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });) {
    Texts texts(files_.size());
    std::exception_ptr unreadable;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      ShaderSource& file = files_[i];
      try {
        if (is_watched_[i]) texts[i] = file.text = read_text_file(file.folder / file.name, file.name);
      } catch (const Error&) {
        unreadable = std::current_exception();
      }
    }
    // In mid-save a file may be missing or half written, so it must read the same twice.
    if (std::exchange(seen, texts) != texts) continue;
    if (texts == failed && since_try.elapsed_ms() < retry_ms) continue;
    const bool has_reloaded = reload_([&] {
      if (unreadable) std::rethrow_exception(unreadable);
      return files_;
    });
    failed = has_reloaded ? Texts() : texts;
    since_try = {};
  }
}

}  // namespace gpuc

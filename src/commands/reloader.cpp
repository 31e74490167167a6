#include "commands/reloader.hpp"

#include <condition_variable>

#include "base/error.hpp"
#include "base/timing.hpp"

namespace gpuc {

ShaderSource read_shader(const std::string& path, const Invocation& call) {
  Input input = call.open(path);
  ShaderSource source{input.name(), std::string(text_of(input.read_rest())), ShaderSource::Origin::File};
  source.folder = call.working_directory;
  return source;
}

Reloader::Reloader(ShaderSource source, Compile compile, const std::optional<Kernel>& stand_in)
    : source_(std::move(source)), compile_(std::move(compile)), state_{stand_in ? *stand_in : compile_(source_)} {
  if (stand_in) try_compiling([&] { return compile_(source_); });
  std::error_code ignored;
  if (std::filesystem::is_regular_file(source_.folder / source_.name, ignored))
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

Reloader::State Reloader::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

// Compiling what has not changed costs only a reading of its includes. A failure is not cached, and may be mended in
// any of them, so it is tried again now and then.
void Reloader::watch(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds interval(40);
  constexpr double retry_ms = 500;
  std::optional<std::string> seen = source_.text;
  Stopwatch since_try;
  std::mutex idle;
  std::condition_variable_any never;
  for (std::unique_lock lock(idle); !never.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); });) {
    std::optional<std::string> text;
    std::exception_ptr unreadable;
    try {
      text = read_text_file(source_.folder / source_.name, source_.name);
    } catch (const Error&) {
      unreadable = std::current_exception();
    }
    // In mid-save a file may be missing or half written, so it must read the same twice.
    if (std::exchange(seen, text) != text) continue;
    if (!state().error.empty() && text == source_.text && since_try.elapsed_ms() < retry_ms) continue;
    try_compiling([&] {
      if (unreadable) std::rethrow_exception(unreadable);
      source_.text = *text;
      return compile_(source_);
    });
    since_try = {};
  }
}

void Reloader::try_compiling(const std::function<Kernel()>& compile) {
  State next = state();
  try {
    next.kernel = compile();
    next.error.clear();
  } catch (const std::exception& error) {
    next.error = error.what();
  }
  const std::scoped_lock lock(mutex_);
  if (next.kernel != state_.kernel || next.error != state_.error) ++next.change;
  state_ = std::move(next);
}

}  // namespace gpuc

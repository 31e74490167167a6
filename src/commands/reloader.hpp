#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "io/invocation.hpp"
#include "shader/source.hpp"

namespace gpuc {

/// Users' shaders, by the paths that they typed; "-" is stdin.
std::vector<ShaderSource> read_shaders(const std::vector<std::string>& paths, const Invocation& call);

/// Looks at files, on a thread of its own, and calls `reload` with their contents many times a second. It goes by those
/// contents, so any way of saving is seen. What is no regular file keeps the contents that it was given.
class FileWatcher {
 public:
  /// It is given a function that gives the files or throws, and says whether all went well.
  using Reload = std::function<bool(const std::function<std::vector<ShaderSource>()>& read)>;

  FileWatcher(std::vector<ShaderSource> files, Reload reload);

 private:
  void watch(const std::stop_token& stop);

  std::vector<ShaderSource> files_;
  std::vector<bool> is_watched_;
  Reload reload_;
  std::jthread thread_;
};

/// Compiles some files again whenever they, or the files that they include, change. `compile` runs on another
/// thread, and must be cheap when nothing has changed. Products must compare equal then.
template <class Product>
class Reloader {
 public:
  using Compile = std::function<Product(const std::vector<ShaderSource>&)>;

  struct State {
    Product product;         ///< The last that compiled.
    std::string error = {};  ///< Why the files as they are now do not.
    std::size_t change = 0;  ///< Counts the times that either has changed.
  };

  /// Throws if the first compilation fails, unless there is a product to stand in until one succeeds.
  Reloader(const std::vector<ShaderSource>& files, Compile compile, const std::optional<Product>& stand_in = {})
      : compile_(std::move(compile)), state_{stand_in ? *stand_in : compile_(files)} {
    if (stand_in) reload([&] { return files; });
    watcher_.emplace(files, [this](const auto& read) { return reload(read); });
  }

  State state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
  }

 private:
  bool reload(const std::function<std::vector<ShaderSource>()>& read) {
    State next = state();
    try {
      next.product = compile_(read());
      next.error.clear();
    } catch (const std::exception& error) {
      next.error = error.what();
    }
    const std::scoped_lock lock(mutex_);
    if (next.product != state_.product || next.error != state_.error) ++next.change;
    state_ = std::move(next);
    return state_.error.empty();
  }

  Compile compile_;
  mutable std::mutex mutex_;
  State state_;
  std::optional<FileWatcher> watcher_;  ///< Last, so that its thread ends first.
};

}  // namespace gpuc

#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "array/annotated.hpp"
#include "gpu/context.hpp"

namespace gpuc {

class BufferStore;

/// The arrays that a server keeps on its device between commands, as a job sees them.
class NamedBuffers {
 public:
  virtual ~NamedBuffers() = default;

  virtual bool has(const std::string& name) const = 0;
  /// Throws if there is no such buffer, and says if it was lost.
  virtual AnnotatedArray get(const std::string& name) const = 0;
  virtual void put(const Context& gpu, const std::string& name, const AnnotatedArray& array) = 0;
  virtual std::size_t bytes() const = 0;
  /// Null in a worker, which sees only the buffers that it asks for.
  virtual BufferStore* store() { return nullptr; }
};

/// The server's own. One is never changed, only replaced, so a job that is using it is not disturbed. Thread-safe.
class BufferStore final : public NamedBuffers {
 public:
  bool has(const std::string& name) const override;
  AnnotatedArray get(const std::string& name) const override;
  void put(const Context& gpu, const std::string& name, const AnnotatedArray& array) override;
  std::size_t bytes() const override;
  BufferStore* store() override { return this; }

  /// Throws as get() does.
  void drop(const std::string& name);

  std::map<std::string, AnnotatedArray> all() const;

  /// Forgets them all, since their device has gone.
  void lose_all();

  /// Those that were lost, and have not been put or dropped since.
  std::vector<std::string> lost() const;

 private:
  void require(const std::string& name) const;

  mutable std::mutex mutex_;
  std::map<std::string, AnnotatedArray> arrays_;
  std::set<std::string> lost_;
};

}  // namespace gpuc

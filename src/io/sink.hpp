#pragma once

#include <memory>
#include <span>

#include "array/array.hpp"
#include "io/invocation.hpp"
#include "io/item.hpp"

namespace gpuc {

/// Where one result goes.
struct OutputName {
  std::string name;            ///< A file's path, or a member's name. Empty for a row of a stack.
  std::string container = {};  ///< The path of the archive or the stack.
  std::string link = {};       ///< For a member that is a link: the new name of what it points to.
  std::string caption = {};    ///< For a picture on a contact sheet or a terminal.

  /// For messages and reports.
  std::string title() const { return container.empty() || name.empty() ? container + name : container + "/" + name; }
};

/// Where the results of a job go: files, archives or a stack. What is never committed or finished leaves no file.
///
/// For each result, call create(), write to the entry, call place() if the sink is ordered, and then commit().
/// A sink must outlive its entries.
class Sink {
 public:
  /// One result. For one thread at a time.
  class Entry {
   public:
    virtual ~Entry() = default;

    virtual void write(ByteView bytes) = 0;
    /// By default, as .npy.
    virtual void write_array(const Array& array);

    /// Says that the result has georeferencing, so that the sidecars of a file that it replaces are removed.
    virtual void note_georeferencing() {}

    /// Gives a written entry the next position in an ordered sink. Returns the reason if it is refused.
    virtual std::optional<std::string> place() { return std::nullopt; }
    /// Completes the entry. Entries may be committed in any order.
    virtual void commit() {}
    /// Its place in a stack.
    virtual std::optional<std::size_t> row() const { return std::nullopt; }
  };

  virtual ~Sink() = default;

  /// Any thread may call it. The item must outlive the entry. With `replaces_input`, a file is synced to the disk.
  virtual std::unique_ptr<Entry> create(const Item& item, const OutputName& name, bool replaces_input) = 0;

  /// Whether it needs its results in the order of the inputs. If so, announce() must be called for every item in that
  /// order, on one thread at a time, before place() is called for the item's entries.
  virtual bool is_ordered() const { return false; }
  enum class Verdict { Done, Failed, Duplicate };
  virtual void announce(const Item& /*item*/, std::span<const OutputName> /*names*/, Verdict /*verdict*/) {}

  /// After the last item.
  virtual void finish() {}
};

/// A file for each entry, with its folder made as needed. With `opens_early`, one whose folder exists is opened as it
/// is created, so that a bad name fails before the work.
std::unique_ptr<Sink> file_sink(const Invocation& call, bool opens_early);

}  // namespace gpuc

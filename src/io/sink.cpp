#include "io/sink.hpp"

#include "io/npy.hpp"
#include "io/sidecars.hpp"

namespace gpuc {
namespace {

class FileEntry final : public Sink::Entry {
 public:
  FileEntry(const Invocation& call, std::string path, bool replaces_input, bool opens_early)
      : call_(call), path_(std::move(path)), replaces_input_(replaces_input) {
    // No folder is made for an input that turns out to be bad.
    std::error_code ignored;
    if (opens_early && (path_ == "-" || std::filesystem::exists(call.resolve(path_).parent_path() / ".", ignored)))
      output_.emplace(call.create_binary(path_));
  }

  void write(ByteView bytes) override {
    if (!output_) output_.emplace(call_.create_with_folders(path_));
    output_->write(bytes);
  }

  void note_georeferencing() override { is_georeferenced_ = true; }

  void commit() override {
    Output& output = output_.value();
    if (replaces_input_) output.make_durable();
    output.commit();
    if (replaces_input_) remove_overviews(output.target());
    if (is_georeferenced_ && !replaces_input_ && output.can_seek()) remove_stale_sidecars(output.target());
    output_.reset();
  }

 private:
  const Invocation& call_;
  std::string path_;
  bool replaces_input_;
  bool is_georeferenced_ = false;
  std::optional<Output> output_;
};

class FileSink final : public Sink {
 public:
  FileSink(const Invocation& call, bool opens_early) : call_(call), opens_early_(opens_early) {}

  std::unique_ptr<Entry> create(const Item& /*item*/, const OutputName& name, bool replaces_input) override {
    return std::make_unique<FileEntry>(call_, name.name, replaces_input, opens_early_);
  }

 private:
  const Invocation& call_;
  bool opens_early_;
};

}  // namespace

void Sink::Entry::write_array(const Array& array) {
  write(npy_preamble(array.dtype(), array.shape()));
  write(array.bytes());
}

std::unique_ptr<Sink> file_sink(const Invocation& call, bool opens_early) {
  return std::make_unique<FileSink>(call, opens_early);
}

}  // namespace gpuc

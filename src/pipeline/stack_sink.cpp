#include "pipeline/stack_sink.hpp"

#include "io/npy.hpp"
#include "io/row_file.hpp"
#include "runtime/array_output.hpp"

namespace gpuc::imgproc {
namespace {

class StackSink final : public Sink {
 public:
  StackSink(const std::string& path, Job& job) : path_(path) {
    if (buffer_name(path)) {
      buffer_.emplace(path, ArrayFormat::Npy, job);
    } else {
      output_.emplace(job.call.create_with_folders(path));
    }
    if (output_ && output_->can_seek()) return;
    const std::filesystem::path folder = job.call.temporary_folder();
    spool_.emplace(Output::create(folder / "gpuc-stack", "a temporary file in " + folder.string()));
  }

  std::unique_ptr<Entry> create(const Item& /*item*/, const OutputName& /*name*/, bool /*replaces_input*/) override {
    return std::make_unique<Row>(*this);
  }

  bool is_ordered() const override { return true; }

  void announce(const Item& item, std::span<const OutputName> /*names*/, Verdict /*verdict*/) override {
    if (!item.member) ++(item.kind == Item::Kind::Unreadable ? broken_inputs_ : inputs_);
  }

  void finish() override {
    if (!rows_ || (inputs_ == 1 && broken_inputs_ > 0)) return;
    rows_->finish();
    const Shape shape = shape_with(rows_->rows());
    const Bytes preamble = npy_preamble(dtype_, shape);
    if (preamble.size() != start_) fail("{}: the array's header has changed its length", path_);
    file().write_at(0, preamble);
    if (spool_) {
      Input rows = Input::open(spool_->draft().path(), spool_->name());
      if (buffer_) return copy_to_buffer(std::move(rows));
      Bytes piece(mebibyte);
      for (std::size_t size = rows.read_available(piece); size > 0; size = rows.read_available(piece))
        output_.value().write(ByteView(piece).first(size));
    }
    output_.value().commit();
  }

 private:
  class Row final : public Entry {
   public:
    explicit Row(StackSink& stack) : stack_(stack) {}

    void write(ByteView /*bytes*/) override { fail("a stack takes only arrays"); }
    void write_array(const Array& array) override { array_ = array; }

    std::optional<std::string> place() override {
      RowFile& rows = stack_.rows_ ? *stack_.rows_ : stack_.start_rows(array_);
      if (array_.shape() != stack_.row_shape_ || array_.dtype() != stack_.dtype_) {
        return fmt::format(
            "it is {}, and the rows of the stack are {}; --resize 'WxH^' or --center-crop makes them alike",
            format_shape(array_.shape()), format_shape(stack_.row_shape_));
      }
      row_ = rows.rows();
      slot_ = rows.add_row();
      return std::nullopt;
    }

    void commit() override { slot_.write(array_.bytes()); }

    std::optional<std::size_t> row() const override { return row_; }

   private:
    StackSink& stack_;
    Array array_;
    RowFile::Slot slot_;
    std::optional<std::size_t> row_;
  };

  Output& file() { return spool_ ? *spool_ : output_.value(); }

  Shape shape_with(std::size_t rows) const {
    Shape shape{rows};
    shape.insert(shape.end(), row_shape_.begin(), row_shape_.end());
    return shape;
  }

  // A header of four axes is padded to the same length whatever their sizes.
  RowFile& start_rows(const Array& row) {
    dtype_ = row.dtype();
    row_shape_ = row.shape();
    start_ = npy_preamble(dtype_, shape_with(1)).size();
    return rows_.emplace(file(), start_, row.size_bytes());
  }

  void copy_to_buffer(Input rows) {
    buffer_.value().write(open_array_file(std::move(rows)).array);
    buffer_.value().commit();
  }

  std::string path_;
  std::optional<ArrayOutput> buffer_;
  std::optional<Output> output_;
  std::optional<Output> spool_;  // It is never committed.
  DType dtype_ = DType::U8;
  Shape row_shape_;
  std::size_t start_ = 0;
  std::optional<RowFile> rows_;
  std::size_t inputs_ = 0;
  std::size_t broken_inputs_ = 0;
};

}  // namespace

std::unique_ptr<Sink> stack_sink(const std::string& path, Job& job) { return std::make_unique<StackSink>(path, job); }

}  // namespace gpuc::imgproc

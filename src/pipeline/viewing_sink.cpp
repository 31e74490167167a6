#include "pipeline/viewing_sink.hpp"

#include "base/parallel.hpp"
#include "image/contact_sheet.hpp"
#include "image/lettering.hpp"
#include "image/process.hpp"

namespace gpuc::imgproc {
namespace {

class ViewingSink final : public Sink {
 public:
  ViewingSink(const Viewing& viewing, const std::string& path, std::size_t max_pixels, Job& job)
      : viewing_(viewing), max_pixels_(max_pixels), job_(job) {
    if (!viewing.sheet) return;
    image::require_lettering();
    sheet_.emplace(viewing.sheet->columns, *viewing.sheet->writing->output.background);
    if (!viewing.terminal) output_.emplace(job.call.create_with_folders(path));
  }

  std::unique_ptr<Entry> create(const Item& /*item*/, const OutputName& name, bool /*replaces_input*/) override {
    return std::make_unique<Cell>(*this, name.caption);
  }

  bool is_ordered() const override { return true; }

  void finish() override {
    if (!sheet_ || sheet_->is_empty()) return;
    const Image drawn{.pixels = sheet_->draw()};
    if (viewing_.terminal) {
      show_sheet(drawn, *viewing_.terminal);
    } else {
      write_sheet(drawn, output_.value());
    }
  }

 private:
  class Cell final : public Entry {
   public:
    Cell(ViewingSink& sink, std::string caption) : sink_(sink), caption_(std::move(caption)) {}

    void write(ByteView /*bytes*/) override { fail("only arrays can be shown"); }
    // A copy, since it may be in memory that is shared with a whole batch.
    void write_array(const Array& array) override {
      pixels_ = Array(array.dtype(), array.shape());
      array.read(0, pixels_.bytes());
    }

    std::optional<std::string> place() override {
      sink_.take(std::move(pixels_), std::move(caption_));
      return std::nullopt;
    }

   private:
    ViewingSink& sink_;
    std::string caption_;
    Array pixels_;
  };

  void take(Array pixels, std::string caption) {
    if (!sheet_) return viewing_.terminal.value().show(pixels, caption, job_);
    sheet_->add(std::move(pixels), std::move(caption));
    const PixelLayout layout = sheet_->layout();
    with_context("the contact sheet", [&] {
      DecodeOptions{.max_pixels = max_pixels_}.check_size(layout.width, layout.height);
      require_sides_held_by(viewing_.sheet.value().format, layout.width, layout.height);
    });
  }

  void show_sheet(const Image& drawn, const Preview& terminal) const {
    image::Recipe fitting;
    fitting.shrink_to_fit(terminal.largest());
    terminal.show(image::process_on_cpu(drawn, fitting, ImageFormat::Ppm).pixels, {}, job_);
  }

  void write_sheet(const Image& drawn, Output& output) const {
    const auto& [columns, writing, format] = viewing_.sheet.value();
    with_context(output.name(), [&] {
      encode_image(image::process_on_cpu(drawn, *writing, format), writing->output.encode_options(available_threads()),
                   [&](ByteView bytes) { output.write(bytes); });
    });
    output.commit();
  }

  const Viewing& viewing_;
  std::size_t max_pixels_;
  Job& job_;
  std::optional<image::ContactSheet> sheet_;
  std::optional<Output> output_;
};

}  // namespace

std::unique_ptr<Sink> viewing_sink(const Viewing& viewing, const std::string& path, std::size_t max_pixels, Job& job) {
  return std::make_unique<ViewingSink>(viewing, path, max_pixels, job);
}

}  // namespace gpuc::imgproc

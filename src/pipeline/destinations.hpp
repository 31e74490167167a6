#pragma once

#include <memory>

#include "io/name_template.hpp"
#include "io/sink.hpp"
#include "pipeline/options.hpp"

// What each input is to become: which outputs, under what names, in which formats.

namespace gpuc::imgproc {

/// One combination of the values of --preset, --resize and --format.
struct Look {
  std::shared_ptr<image::Recipe> recipe;
  std::string preset;           ///< What {preset} stands for.
  std::size_t size_choice = 0;  ///< The same for looks with the same --resize.
};

/// One -o.
struct Pattern {
  NameTemplate names;
  bool is_one_file;  ///< Neither a folder nor a template.
};

enum class SinkKind {
  Files,
  Archives,
  Stack,
  Viewing,  ///< A contact sheet, or a terminal.
};

/// Each result is then one frame's pixels, and not a file.
inline bool takes_arrays(SinkKind kind) { return kind == SinkKind::Stack || kind == SinkKind::Viewing; }

/// One output of one input.
struct Target {
  const Look* look;
  const Pattern* pattern;
  /// If it has {width} or {height}, then until the picture is planned it has a stand-in for them.
  OutputName name;
  std::optional<ImageFormat> format = {};  ///< Nothing means the input's.
  bool is_skipped = false;

  const image::Recipe& recipe() const { return *look->recipe; }
  /// For messages, given its name if that depended on the size.
  std::string title(const std::optional<std::string>& sized_name) const {
    const std::string own = sized_name.value_or(name.title());
    return own == "-" ? "stdout" : own;
  }
  bool depends_on_size() const { return pattern->names.has_size(); }
};

/// Names the outputs. It must outlive its targets. Thread-safe.
class Destinations {
 public:
  Destinations(const ImgprocOptions& options, const Invocation& call, SinkKind kind, std::vector<Look> looks,
               std::vector<Pattern> patterns, bool has_one_input = false)
      : options_(options),
        call_(call),
        kind_(kind),
        looks_(std::move(looks)),
        patterns_(std::move(patterns)),
        has_one_input_(has_one_input) {}

  SinkKind kind() const { return kind_; }
  const std::vector<Look>& looks() const { return looks_; }
  const std::vector<Pattern>& patterns() const { return patterns_; }

  /// One for each look and pattern. Throws a usage error for a format that is unknown, or cannot hold what is asked.
  std::vector<Target> targets_of(const Item& item, std::string_view index) const;

  /// A target's path, with these texts for the numbers.
  std::string path_of(const Item& item, const Target& target, std::string_view index, std::string_view width,
                      std::string_view height) const;

  /// Whether --skip-existing or --update leaves this output as it is.
  bool is_up_to_date(const std::string& output, const Item& input) const;

 private:
  std::string caption_of(const Item& item, const Look& look) const;
  OutputName member_name(const Item& item, const Target& target) const;
  std::optional<ImageFormat> format_of(const Item& item, const Target& target) const;

  const ImgprocOptions& options_;
  const Invocation& call_;
  SinkKind kind_;
  std::vector<Look> looks_;
  std::vector<Pattern> patterns_;
  bool has_one_input_;
};

}  // namespace gpuc::imgproc

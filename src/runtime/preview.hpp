#pragma once

#include "image/geometry.hpp"
#include "runtime/job.hpp"
#include "term/graphics.hpp"

namespace gpuc {

/// By the environment.
Palette palette_of_terminal(const Invocation& call);

/// Shows pictures on stdout, which is a terminal, one below another.
class Preview {
 public:
  Preview(const Invocation& call, std::optional<Graphics> chosen);

  /// In pixels. It leaves room for a caption and a prompt.
  const image::Size& largest() const { return largest_; }

  /// Takes 8-bit sRGB. The caption may be empty.
  void show(const Array& rgb, std::string_view caption, Job& job) const;

 private:
  std::string text_for(const Array& rgb) const;

  Palette palette_;
  Graphics graphics_;
  image::Size largest_{};
};

}  // namespace gpuc

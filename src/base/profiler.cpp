#include "base/profiler.hpp"

#include <algorithm>

#include <unistd.h>

namespace gpuc {

void Profiler::add(Span span) {
  const std::scoped_lock lock(mutex_);
  spans_.push_back(std::move(span));
}

std::vector<Profiler::Span> Profiler::spans() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Span> sorted = spans_;
  std::ranges::sort(sorted, {}, &Span::start_ms);
  return sorted;
}

ProfiledStage::ProfiledStage(Profiler* profiler, std::string name)
    : profiler_(profiler), name_(std::move(name)), start_ms_(profiler ? profiler->now_ms() : 0) {}

ProfiledStage::~ProfiledStage() {
  if (!profiler_) return;
  profiler_->add({std::move(name_), Profiler::Clock::Host, start_ms_, profiler_->now_ms() - start_ms_, gettid()});
}

}  // namespace gpuc

#include "support/check.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "base/text.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

struct RunningTest {
  bool on_device = false;
  std::string skipped_because;
};

RunningTest running;
bool any_failed = false;

// GPUC_TEST_EXPECTED_SKIPS names a file with part of an allowed reason on each line. Without it, any is allowed.
bool is_expected_skip(std::string_view reason) {
  const char* list = std::getenv("GPUC_TEST_EXPECTED_SKIPS");
  if (!list) return true;
  const std::string text = read_file(list);
  return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
    return !line.empty() && !line.starts_with('#') && reason.find(line) != std::string_view::npos;
  });
}

/// doctest can skip a test only before it starts, and then counts it with those that a filter left out. This reporter
/// counts real skips, and fails a test that asserted nothing, that the validation layer complained of, or whose skip
/// was not expected.
class Tally : public doctest::IReporter {
 public:
  explicit Tally(const doctest::ContextOptions& options) : out_(*options.cout), durations_(options.duration) {}

  void report_query(const doctest::QueryData& query) override {
    for (unsigned i = 0; i < query.num_data; ++i) out_ << query.data[i]->m_name << '\n';
  }

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    running = {.on_device = std::string_view(test.m_test_suite) == "device"};
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    const bool silent = stats.numAssertsCurrentTest == 0 && running.skipped_because.empty();
    const std::vector<std::string> complaints = take_validation_messages();
    if (silent && stats.testCaseSuccess) out_ << "FAILED " << name_ << ": it asserts nothing\n";
    for (const std::string& complaint : complaints) out_ << "FAILED " << name_ << ": validation: " << complaint << '\n';
    if (!stats.testCaseSuccess || silent || !complaints.empty()) {
      ++failed_;
    } else if (running.skipped_because.empty()) {
      ++passed_;
    } else if (!is_expected_skip(running.skipped_because)) {
      ++failed_;
      out_ << "FAILED " << name_ << ": an unexpected skip: " << running.skipped_because << '\n';
    } else {
      ++skipped_;
      out_ << "skipped " << name_ << ": " << running.skipped_because << '\n';
    }
    if (durations_) out_ << stats.seconds << " s  " << name_ << '\n';
    out_.flush();
  }

  void test_case_exception(const doctest::TestCaseException& problem) override {
    out_ << "FAILED " << name_ << ": " << (problem.is_crash ? "crashed: " : "threw: ") << problem.error_string << '\n';
    out_.flush();
  }

  void log_assert(const doctest::AssertData& check) override {
    if (!check.m_failed) return;
    const std::scoped_lock lock(mutex_);
    out_ << "FAILED " << name_ << "\n  " << check.m_file << ':' << check.m_line << ": " << check.m_expr << "\n  "
         << (check.m_threw ? check.m_exception : check.m_decomp) << '\n';
    print_contexts();
  }

  void log_message(const doctest::MessageData& message) override {
    const std::scoped_lock lock(mutex_);
    out_ << name_ << "\n  " << message.m_file << ':' << message.m_line << ": " << message.m_string << '\n';
    print_contexts();
  }

  void test_run_end(const doctest::TestRunStats& /*stats*/) override {
    out_ << passed_ << " passed, " << failed_ << " failed, " << skipped_ << " skipped\n";
    any_failed = failed_ > 0;
  }

  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}

 private:
  void print_contexts() {
    for (int i = 0; i < get_num_active_contexts(); ++i) {
      out_ << "  with ";
      get_active_contexts()[i]->stringify(&out_);
      out_ << '\n';
    }
  }

  std::ostream& out_;
  bool durations_;
  std::mutex mutex_;
  std::string name_;
  int passed_ = 0;
  int failed_ = 0;
  int skipped_ = 0;
};

REGISTER_REPORTER("tally", 1, Tally);

}  // namespace

void skip(std::string_view reason) { running.skipped_because = reason; }

bool in_device_suite() { return running.on_device; }

bool any_test_failed() { return any_failed; }

}  // namespace gpuc::test

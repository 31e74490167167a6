#include "pipeline/glob_guard.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "io/archive.hpp"
#include "shader/disk_cache.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

// The cache's entry for one file. It holds a digest of the contents, since some file systems have coarse
// times and reuse inodes. Entries are spread over 256 folders, so that each can be kept small at little cost.
class OutputRecord {
 public:
  OutputRecord(const std::string& path, const Invocation& call) {
    std::error_code error;
    file_ = fs::canonical(call.resolve(path), error);
    key_.add(file_.native());
    if (const fs::path cache = call.cache_folder(); !cache.empty() && path != "-" && fs::is_regular_file(file_, error))
      folder_ = cache / "outputs" / key_.hex().substr(0, 2);
  }

  bool matches_file() const {
    const std::optional<Bytes> stored = DiskCache(folder_).load(key_);
    return stored && stored == contents_digest();
  }

  bool can_be_stored() const { return DiskCache(folder_).store(Digest(), {}); }

  void store() const {
    const std::optional<Bytes> digest = folder_.empty() ? std::nullopt : contents_digest();
    if (digest && DiskCache(folder_).store(key_, *digest)) forget_oldest();
  }

 private:
  // Reading all of a large file again would take a good part of the job, so its time stands for its middle.
  std::optional<Bytes> contents_digest() const try {
    constexpr std::size_t end_bytes = 128 * kibibyte;
    const RandomAccess file = Input::open(file_, file_).take_random_access();
    Bytes piece(std::min(file.size(), end_bytes));
    Digest digest;
    for (const std::size_t at : {std::size_t{0}, file.size() - piece.size()}) {
      file.read(at, piece);
      digest.add(piece);
    }
    digest.add(file.size());
    std::error_code error;
    if (file.size() > 2 * end_bytes) digest.add(bytes_of_value(fs::last_write_time(file_, error)));
    return to_bytes(bytes_of_value(digest));
  } catch (const Error&) {
    return std::nullopt;
  }

  void forget_oldest() const {
    constexpr std::size_t most = 64;
    std::error_code error;
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      entries.push_back(entry->path());
    if (entries.size() > most)
      fs::remove(std::ranges::min(entries, {}, [&](const fs::path& path) { return fs::last_write_time(path, error); }),
                 error);
  }

  fs::path file_;
  Digest key_;
  fs::path folder_;  // Empty if there is nothing to remember, or nowhere.
};

bool are_all_matches_of_a_pattern(const fs::path& first, const fs::path& second) {
  const fs::path extension = second.extension();
  std::error_code error;
  if (extension.empty() || first.filename() == second.filename() ||
      !fs::equivalent(first.parent_path(), second.parent_path(), error))
    return false;
  std::size_t matches = 0;
  for (fs::directory_iterator entry(second.parent_path(), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name.extension() != extension || name.native().starts_with('.')) continue;
    if (name != first.filename() && name != second.filename()) return false;
    ++matches;
  }
  return matches == 2;
}

}  // namespace

void refuse_globbed_output(const std::string& input, const std::string& output, const Invocation& call) {
  if (input == "-" || output == "-") return;
  const fs::path source = fs::absolute(call.resolve(input));
  const fs::path target = fs::absolute(call.resolve(output));
  std::error_code error;
  if (!fs::is_regular_file(target, error) || fs::is_empty(target, error)) return;
  if (source.extension() != target.extension() || fs::equivalent(source, target, error)) return;
  const OutputRecord record(output, call);
  // Shards come by the dozen, and any two may have been picked.
  const bool is_suspect = archive_stem(output) || are_all_matches_of_a_pattern(source, target);
  if (!is_suspect || record.matches_file() || !record.can_be_stored()) return;
  fail_usage(
      "{0} exists, and these two names may have come from *{1}; to replace it, use -o {0}, and to do both, -o FOLDER/",
      output, target.extension().string());
}

bool is_remembered_output(const std::string& path, const Invocation& call) {
  return OutputRecord(path, call).matches_file();
}

void remember_output(const std::string& path, const Invocation& call) { OutputRecord(path, call).store(); }

}  // namespace gpuc::imgproc

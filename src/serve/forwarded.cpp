#include "serve/forwarded.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace gpuc::serve {
namespace {

constexpr std::size_t fixed_words = 4;

// The linker leaves a hash of the whole program among its notes.
Digest build_id() {
  Digest digest;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t /*size*/, auto* result) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
          const auto* start = reinterpret_cast<const std::uint8_t*>(program->dlpi_addr + segment.p_vaddr);
          if (segment.p_type == PT_NOTE) static_cast<Digest*>(result)->add(ByteView(start, segment.p_memsz));
        }
        return 1;
      },
      &digest);
  return digest;
}

// Reading it through umask() would change it for a moment, under other threads.
mode_t current_umask() {
  const std::string status = read_text_file("/proc/self/status", "/proc/self/status");
  if (const std::size_t at = status.find("Umask:"); at != std::string::npos)
    return static_cast<mode_t>(std::stoul(status.substr(at + 6), nullptr, 8));
  const mode_t mask = umask(S_IRWXG | S_IRWXO);
  umask(mask);
  return mask;
}

bool is_forwarded_variable(std::string_view variable) {
  return std::ranges::any_of(
      std::array{"GPUC_", "XDG_", "HOME", "TMPDIR", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_"},
      [&](const char* start) { return variable.starts_with(start); });
}

// A pipe that is opened again can be made not to block without the client seeing that, so that its job can be
// cancelled.
void unblock(Descriptor& stream) {
  struct stat status{};
  if (fstat(stream.get(), &status) != 0 || !S_ISFIFO(status.st_mode)) return;
  const int access = fcntl(stream.get(), F_GETFL) & O_ACCMODE;
  if (access == O_RDONLY) return;  // Reading polls first.
  if (Descriptor again(open(fmt::format("/proc/self/fd/{}", stream.get()).c_str(), access | O_NONBLOCK | O_CLOEXEC));
      again)
    stream = std::move(again);
}

}  // namespace

std::string identity_of(const Invocation& call) {
  Digest digest = build_id();
  std::error_code ignored;
  for (const char* link : {"/proc/self/ns/mnt", "/proc/self/ns/pid", "/proc/self/root"})
    digest.add(std::filesystem::read_symlink(link, ignored).string());
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT",
                           "VK_LOADER_DRIVERS_DISABLE", "MESA_VK_DEVICE_SELECT"})
    digest.add(call.variable(name).value_or(""));
  return fmt::format("{:x}{:x}", digest.high, digest.low);
}

std::vector<std::string> run_message(const std::vector<std::string>& arguments, const Invocation& call) {
  std::vector<std::string> words{
      "run", identity_of(call),
      call.working_directory.empty() ? std::filesystem::current_path() : call.working_directory,
      std::to_string(current_umask())};
  for (const auto& [name, value] : call.environment) {
    if (is_forwarded_variable(name)) words.push_back(fmt::format("{}={}", name, value));
  }
  words.emplace_back();
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

void Forwarded::hang_up() const {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const Descriptor& stream : streams) {
    if (isatty(stream.get()) == 0) dup3(nothing.get(), stream.get(), O_CLOEXEC);
  }
}

std::optional<Forwarded> Forwarded::from(Message message, pid_t client) {
  const std::vector<std::string>& words = message.words;
  if (words.size() <= fixed_words || message.descriptors.size() != 3 || !words[2].starts_with('/')) return std::nullopt;
  const auto gap = std::find(words.begin() + fixed_words, words.end(), "");
  const std::optional<std::uint64_t> mask = parse_count(words[3]);
  if (gap == words.end() || !mask) return std::nullopt;

  Forwarded forwarded{words[1], {gap + 1, words.end()}, std::move(message.descriptors)};
  forwarded.words = words;
  std::ranges::for_each(forwarded.streams, unblock);
  forwarded.call = {.in = forwarded.streams[0].get(),
                    .out = forwarded.streams[1].get(),
                    .err = forwarded.streams[2].get(),
                    .working_directory = words[2],
                    .client = Invocation::Client{client, static_cast<mode_t>(*mask & ACCESSPERMS)}};
  for (const std::string& pair : std::span(words.begin() + fixed_words, gap))
    forwarded.call.environment.emplace(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  return forwarded;
}

}  // namespace gpuc::serve

#include "commands/imgproc/in_place.hpp"

#include <sys/stat.h>

#include "base/text.hpp"

namespace gpuc::imgproc {

bool replaces_its_input(const Task& task, const Invocation& call) {
  struct stat target{};
  struct stat source{};
  if (task.output == "-" || stat(call.resolve(task.output).c_str(), &target) != 0 || !S_ISREG(target.st_mode))
    return false;
  const bool is_stdin = task.input == "-";
  if ((is_stdin ? fstat(call.in, &source) : stat(call.resolve(task.input).c_str(), &source)) != 0) return false;
  if (source.st_dev != target.st_dev || source.st_ino != target.st_ino) return false;
  std::error_code ignored;
  return target.st_nlink == 1 || is_stdin ||
         std::filesystem::canonical(call.resolve(task.input), ignored) ==
             std::filesystem::canonical(call.resolve(task.output), ignored);
}

std::optional<std::string> georeferencing_sidecar(const std::string& picture, const Invocation& call) {
  const std::filesystem::path path = picture;
  const std::string extension = path.extension();
  if (extension.size() < 3) return std::nullopt;
  // A world file is named like a.tfw, a.tifw or a.wld.
  const bool is_upper_case = lower_case(extension) != extension;
  const char w = is_upper_case ? 'W' : 'w';
  std::error_code ignored;
  for (const std::string& ending :
       {extension.substr(0, 2) + extension.back() + w, extension + w, std::string(is_upper_case ? ".WLD" : ".wld")}) {
    const std::string name = std::filesystem::path(path).replace_extension(ending);
    if (std::filesystem::is_regular_file(call.resolve(name), ignored)) return name;
  }
  const std::string auxiliary = picture + ".aux.xml";
  if (!std::filesystem::is_regular_file(call.resolve(auxiliary), ignored)) return std::nullopt;
  const std::string text = read_text_file(call.resolve(auxiliary), auxiliary);
  const bool places_it = text.find("<GeoTransform") != std::string::npos || text.find("<GCP") != std::string::npos;
  return places_it ? std::optional(auxiliary) : std::nullopt;
}

void refuse_losses(const std::vector<std::string>& losses) {
  if (!losses.empty()) fail("replacing it would lose {}; write to another name, or add --force", join(losses, " and "));
}

}  // namespace gpuc::imgproc

#include "run/inputs.hpp"

#include "io/codecs/reader.hpp"
#include "io/sidecars.hpp"
#include "run/interface.hpp"
#include "runtime/picture_input.hpp"

namespace gpuc::kernel {
namespace {

bool is_image_of_floats(const std::string& name, std::span<const Pass> passes) {
  return std::ranges::any_of(passes, [&](const Pass& pass) {
    const ImageBinding* image = find_image(pass.reflection(), name);
    return image && image->shader_type == DType::F32;
  });
}

// A TIFF, or a picture with a world file, may be a raster, whose place and gaps must go with it.
bool is_plain_picture(Input& input) {
  return is_picture_or_raster(input) && looks_like_picture(input) && !looks_like_tiff(input.peek(4)) &&
         (!input.path() || sidecars_of(*input.path()).empty());
}

ArrayInput open_for_image(const std::string& path, Job& job, const ArrayFileOptions& options) {
  std::error_code ignored;
  if (job.buffer_at(path) || (path != "-" && !std::filesystem::exists(job.call.resolve(path), ignored)))
    return open_array(path, job, options);
  Input input = job.call.open(path);
  if (is_plain_picture(input)) {
    Image image = read_picture_as_shown(std::move(input), ShownAs::Stored, job);
    image.pixels.reshape(shape_of(image.layout()));
    return {{.array = AnnotatedArray(image.pixels), .omissions = image.omissions}, path};
  }
  return open_array(std::move(input), path, job, options);
}

}  // namespace

OpenArrays::OpenArrays(const RunOptions& options, std::span<const Pass> passes, Job& job) {
  const auto open = [&](const KernelFile& file, const std::optional<std::string>& path, std::vector<ArrayInput>& into) {
    if (!path || std::ranges::count(inputs, *path, &ArrayInput::path) > 0) return;
    const ArrayFileOptions how{.table = options.reading.table};
    into.push_back(is_image_of_floats(file.name, passes) ? open_for_image(*path, job, how)
                                                         : open_array(*path, job, how));
  };
  for (const KernelFile& file : options.files) open(file, file.input, inputs);
  for (const KernelFile& file : options.files) open(file, file.expected, expected);
  reconcile(inputs, options.reading);
}

const AnnotatedArray& OpenArrays::at(const std::string& path) const {
  const auto input = std::ranges::find(inputs, path, &ArrayInput::path);
  return (input != inputs.end() ? *input : *std::ranges::find(expected, path, &ArrayInput::path)).array;
}

}  // namespace gpuc::kernel

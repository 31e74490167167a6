#include "commands/compare/pairs.hpp"

#include <cmath>
#include <map>

#include "base/parallel.hpp"
#include "image/similarity.hpp"
#include "io/input_list.hpp"
#include "io/metadata/gdal_tags.hpp"
#include "pipeline/collisions.hpp"
#include "pipeline/picture.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::comparison {
namespace {

namespace fs = std::filesystem;

std::string file_name_of(const Item& item) { return fs::path(item.name).filename(); }

std::string difference_in_folder(const CompareOptions& options, std::string_view stem) {
  return fs::path(options.output.value()) /
         fmt::format("{}.{}", stem, name_in(image_formats, options.format.value_or(ImageFormat::Png)));
}

// Namesakes pair up whatever their extensions. Where a folder has several, only those with the same extension do.
void add_namesakes(std::array<std::vector<Item>, 2> sides, const std::vector<std::string>& folders,
                   std::vector<Pair>& pairs) {
  const bool is_plain = sides[0].size() == 1 && sides[1].size() == 1;
  std::map<std::string, Pair> by_name;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Item& item : sides.at(side)) by_name[is_plain ? "" : file_name_of(item)].items.at(side) = item;
  }
  for (auto& [name, pair] : by_name) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (!pair.items.at(side).name.empty()) continue;
      const std::string& lone = pair.items.at(1 - side).name;
      pair.problem =
          sides.at(side).empty()
              ? fmt::format("{}: {} has no picture of that name", lone, folders[side])
              : fmt::format("{}: several pictures differ only in their extensions, and none in {} has this one", lone,
                            folders[side]);
    }
    pairs.push_back(std::move(pair));
  }
}

std::vector<Pair> pair_folders(const CompareOptions& options, const Job& job) {
  const std::vector<std::string>& folders = options.batch.paths;
  std::vector<Pair> pairs;
  std::map<std::string, std::array<std::vector<Item>, 2>> by_stem;
  for (std::size_t side = 0; side < 2; ++side) {
    // One folder may lie inside the other.
    std::vector<fs::path> left_out{job.call.resolve(folders[1 - side])};
    if (options.output) left_out.push_back(job.call.resolve(*options.output));
    InputList list(job.call, options.batch.recursive, std::move(left_out));
    list.add(folders[side]);
    list.require_some({folders[side]});
    for (const Item& item : list.items)
      by_stem[fs::path(item.folder) / FileName(item.name).stem].at(side).push_back(item);
    for (const Item& item : list.unreadable) pairs.emplace_back(Pair{.problem = item.problem}).items.at(side) = item;
  }
  for (auto& [stem, sides] : by_stem) {
    const std::size_t first = pairs.size();
    add_namesakes(std::move(sides), folders, pairs);
    for (Pair& pair : std::span(pairs).subspan(first)) {
      const std::string extension =
          pairs.size() - first > 1 ? "." + std::string(FileName(pair.items[0].name).extension) : "";
      if (options.output) pair.difference_path = difference_in_folder(options, stem + extension);
    }
  }
  return pairs;
}

Pair pair_files(const CompareOptions& options, const Job& job) {
  Pair pair{.difference_path = options.output.value_or("")};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string& path = options.batch.paths[side];
    pair.items.at(side) = is_pipe(job.call, path) ? hold_content(job.call.open(path), path) : Item{path};
  }
  if (options.writes_to_folder(job.call))
    pair.difference_path = difference_in_folder(options, FileName(pair.items[0].name).stem);
  return pair;
}

Image header_of(const Item& item, const CompareOptions& options, const Job& job) {
  const std::size_t max_pixels = options.batch.max_pixels;
  const DecodeOptions chosen{.max_pixels = max_pixels, .frame = options.batch.frame.value_or(1) - 1};
  Image header = options.batch.frame ? ImageReader(open_item(item, job.call), chosen).next().value().describe(chosen)
                                     : describe_picture(open_item(item, job.call), max_pixels);
  with_context(item.name, [&] {
    if (header.frames > 1 && !options.batch.frame) fail("{}", several_frames);
    if (header.integers)
      fail("its signed or wide integers have no white to measure against; subtract the two with calc");
    if (header.doubles) fail("its 64-bit floats would be compared in 32 bits; subtract the two with calc");
    if (header.has_unread_bands) fail("it has more bands than a picture; subtract the two with calc");
    header.colour = declared_colour_space(header);
  });
  return header;
}

std::optional<double> no_data_of(const Image& header) {
  return gdal_no_data(Exif::parse(header.metadata.exif).value_or(Exif()));
}

// Throws if the same sample would mean different things in the two.
void require_same_meaning(const Pair& pair, const Image& a, const Image& b) {
  const std::string names = fmt::format("{} and {}", pair.items[0].name, pair.items[1].name);
  if ((a.layout().depth == Depth::F32) != (b.layout().depth == Depth::F32))
    fail("of {}, only one holds floats; convert it with imgproc --depth, or subtract the two with calc", names);
  const std::array markers{no_data_of(a), no_data_of(b)};
  if (markers[0] && markers[1] && std::islessgreater(*markers[0], *markers[1]))
    fail("{} have different no-data values; subtract the two with calc", names);
}

void choose_form(Pair& pair, const CompareOptions& options, const Job& job) {
  const std::array headers{header_of(pair.items[0], options, job), header_of(pair.items[1], options, job)};
  const auto [width, height] = upright_size(headers[0]);
  if (const PictureSize other = upright_size(headers[1]); other != PictureSize{width, height})
    fail("{} is {}x{}, and {} is {}x{}", pair.items[0].name, width, height, pair.items[1].name, other[0], other[1]);
  if (options.min_ssim && std::min(width, height) < image::similarity_window)
    fail("{} is {}x{}, and SSIM needs {} pixels each way", pair.items[0].name, width, height, image::similarity_window);
  require_same_meaning(pair, headers[0], headers[1]);
  const std::array places{ByteView(headers[0].metadata.geotiff), ByteView(headers[1].metadata.geotiff)};
  pair.may_lie_apart = !places[0].empty() && !places[1].empty() && !std::ranges::equal(places[0], places[1]);

  const PixelLayout a = image::layout_without_ink(headers[0]);
  const PixelLayout b = image::layout_without_ink(headers[1]);
  const auto is_plain = [](const Image& header) {
    return header.colour.model == ColourModel::Rgb && !header.colour.hdr;
  };
  pair.form = {.channels = (a.has_colour() || b.has_colour() ? 3U : 1U) + (a.has_alpha() && b.has_alpha() ? 1U : 0U),
               .depth = a.depth == b.depth ? a.depth : Depth::U16};
  // A picture loses its profile if it gains colour, so then both must.
  pair.form.needs_srgb = headers[0].colour.icc != headers[1].colour.icc || !std::ranges::all_of(headers, is_plain) ||
                         a.channels != b.channels;
  pair.pixels = width * height;
  pair.jpegs = narrow<std::size_t>(std::ranges::count(headers, ImageFormat::Jpeg, &Image::format));
}

void refuse_replacing_inputs(const std::vector<Pair>& pairs, const Job& job) {
  imgproc::Identities identities(job.call);
  std::set<std::string> inputs;
  for (const Pair& pair : pairs) {
    for (const Item& item : pair.items) inputs.insert(identities.of(item.name));
  }
  for (const Pair& pair : pairs) {
    const std::string& path = pair.difference_path;
    const auto is_replaced = [&](const Item& item) {
      return replaces(path, item.member ? item.archive : item.name, job.call);
    };
    if (path != "-" && (inputs.contains(identities.of(path)) || std::ranges::any_of(pair.items, is_replaced)))
      fail_usage("the picture of the differences would replace {}, which is also an input", path);
  }
}

}  // namespace

std::vector<Pair> list_pairs(const CompareOptions& options, const Job& job) {
  const std::vector<std::string>& paths = options.batch.paths;
  const bool has_folders = is_folder(job.call, paths[0]) || is_folder(job.call, paths[1]);
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (has_folders && !is_folder(job.call, path) && (path == "-" || fs::exists(job.call.resolve(path), ignored)))
      fail_usage("compare takes two files or two folders, and only one of these is a folder");
    if (has_folders && !is_folder(job.call, path)) fail("{}: there is no such folder", path);
  }
  if (has_folders && options.output && !options.writes_to_folder(job.call))
    fail_usage("for two folders, -o must be a folder too, such as -o diffs/");
  std::vector<Pair> pairs = has_folders ? pair_folders(options, job) : std::vector{pair_files(options, job)};
  if (options.output) refuse_replacing_inputs(pairs, job);
  parallel_for(pairs.size(), available_threads(), [&](std::size_t i) {
    Pair& pair = pairs[i];
    if (!pair.problem.empty()) return;
    if (const std::exception_ptr failure = imgproc::failure_of([&] { choose_form(pair, options, job); }))
      pair.problem = imgproc::message_of(failure, pair.items[0]);
  });
  return pairs;
}

}  // namespace gpuc::comparison

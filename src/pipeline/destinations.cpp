#include "pipeline/destinations.hpp"

#include "base/text.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

// The input's own extension, unless the format is to change.
std::string extension_for(std::string_view input, const Look& look) {
  const std::string_view own_extension = FileName(input).extension;
  const std::optional<ImageFormat> own = value_named(image_formats, lower_case(own_extension));
  const std::optional<ImageFormat> wanted = look.recipe->output.format.chosen();
  if (wanted && wanted != own) return std::string(name_in(image_formats, *wanted));
  const bool changes = !wanted && own && usual_result_of(*own) != own;
  return std::string(changes ? name_in(image_formats, usual_result_of(*own)) : own_extension);
}

std::string with_extension_for(std::string_view name, const Look& look) {
  const std::string_view own = FileName(name).extension;
  const std::string extension = extension_for(name, look);
  return std::string(name.substr(0, name.size() - own.size())) + (own.empty() && !extension.empty() ? "." : "") +
         extension;
}

std::string within(std::string folder, std::string_view name) {
  if (!folder.empty() && !folder.ends_with('/') && !name.empty()) folder += '/';
  return folder.append(name);
}

std::string archive_field(const Item& item) {
  return item.archive == "-" ? "stdin" : archive_stem(item.archive).value_or("");
}

// A member keeps its name as it is spelt, unless that would lead out of the folder that it is unpacked in.
std::string safe_member_name(const std::string& name) {
  const bool leads_out = name.starts_with('/') || std::ranges::count(split(name, '/'), "..") > 0;
  return leads_out ? safe_relative_path(name) : name;
}

}  // namespace

std::vector<Target> Destinations::targets_of(const Item& item, std::string_view index) const {
  std::vector<Target> targets;
  targets.reserve(patterns_.size() * looks_.size());
  for (const Pattern& pattern : patterns_) {
    for (const Look& look : looks_) {
      Target& target = targets.emplace_back(Target{&look, &pattern});
      if (takes_arrays(kind_)) {
        target.name.container = pattern.names.expand({});
        if (kind_ == SinkKind::Viewing) target.name.caption = caption_of(item, look);
      } else if (kind_ == SinkKind::Archives) {
        target.name = member_name(item, target);
      } else {
        const std::string size = target.depends_on_size() ? fmt::format("{{size {}}}", look.size_choice + 1) : "";
        target.name.name = path_of(item, target, index, size, size);
      }
      if (item.kind == Item::Kind::Picture) target.format = format_of(item, target);
    }
  }
  return targets;
}

std::string Destinations::path_of(const Item& item, const Target& target, std::string_view index,
                                  std::string_view width, std::string_view height) const {
  const NameTemplate& names = target.pattern->names;
  const std::string_view stem = FileName(item.name).stem;
  const std::string extension = extension_for(item.name, *target.look);
  std::string name =
      names.expand({stem, extension, item.folder, index, width, height, target.look->preset, archive_field(item)});
  if (target.pattern->is_one_file || (names.has_fields() && !names.example().ends_with('/'))) return name;
  if (!names.has_fields() && item.from_folder) name = within(std::move(name), item.folder);
  name = within(std::move(name), stem);
  return extension.empty() ? name : name + "." + extension;
}

// It says what tells the result from the others.
std::string Destinations::caption_of(const Item& item, const Look& look) const {
  const auto varies = [&](auto Look::* member) {
    return std::ranges::any_of(looks_, [&](const Look& other) { return other.*member != look.*member; });
  };
  std::vector<std::string> parts;
  if (!has_one_input_ || (options_.sheet && looks_.size() == 1))
    parts.push_back(within(item.from_folder ? item.folder : "", item.name.substr(item.name.rfind('/') + 1)));
  if (varies(&Look::preset)) parts.push_back(look.preset);
  if (varies(&Look::size_choice)) parts.push_back(join(look.recipe->parameter("resize").texts(), ""));
  return join(parts, ", ");
}

OutputName Destinations::member_name(const Item& item, const Target& target) const {
  const Look& look = *target.look;
  OutputName name{.container = target.pattern->names.expand({.preset = look.preset, .archive = archive_field(item)})};
  if (!item.member) {
    const std::string_view file = std::string_view(item.name).substr(item.name.rfind('/') + 1);
    if (item.kind == Item::Kind::Picture)
      name.name = with_extension_for(within(item.from_folder ? item.folder : "", file), look);
    return name;
  }
  const ArchiveMember& member = *item.member;
  name.name = safe_member_name(member.name);
  name.link = member.type == ArchiveMember::Type::HardLink ? safe_member_name(member.link) : member.link;
  if (member.type != ArchiveMember::Type::Folder && names_picture_member(name.name))
    name.name = with_extension_for(name.name, look);
  if (names_picture_member(name.link)) name.link = with_extension_for(name.link, look);
  return name;
}

std::optional<ImageFormat> Destinations::format_of(const Item& item, const Target& target) const {
  const image::OutputSettings& settings = target.recipe().output;
  const std::string& output = takes_arrays(kind_) ? target.name.container : target.name.name;
  const std::string extension = extension_of(output);
  std::optional<ImageFormat> format =
      settings.format.given() ? *settings.format : value_named(image_formats, extension);
  if (!format && options_.raw) format = ImageFormat::Raw;
  if (!format && !extension.empty()) {
    // What looks like an extension but came from the input's name, and means nothing to us, leaves the format to the
    // content.
    const bool may_be_inherited = kind_ == SinkKind::Archives || !target.pattern->is_one_file;
    const bool is_inherited = may_be_inherited && (extension == lower_case(extension_for(item.name, *target.look)) ||
                                                   extension_of(target.pattern->names.example()).empty());
    std::error_code ignored;
    if (!is_inherited && !fs::is_other(call_.resolve(output), ignored)) {
      fail_usage("{}: unknown picture format '{}'; use {}, or --format", output, extension,
                 names_of_writable_formats());
    }
  }
  try {
    if (format) settings.require_held_by(*format, ErrorKind::Usage);
  } catch (const Error& error) {
    fail_usage("{}: {}", output, error.what());
  }
  return format;
}

bool Destinations::is_up_to_date(const std::string& output, const Item& input) const {
  std::error_code error;
  if ((!options_.skip_existing && !options_.update) || output == "-" ||
      !fs::is_regular_file(call_.resolve(output), error))
    return false;
  if (!options_.update) return true;
  const std::string& source = input.archive.empty() ? input.name : input.archive;
  if (source == "-") return false;
  const fs::file_time_type made = fs::last_write_time(call_.resolve(output), error);
  // A container is also out of date if files have come to its folders, or gone.
  const bool counts_folders = kind_ != SinkKind::Files && input.from_folder && input.archive.empty();
  const std::ptrdiff_t subfolders = input.folder.empty() ? 0 : 1 + std::ranges::count(input.folder, '/');
  const std::ptrdiff_t folders = counts_folders ? 1 + subfolders : 0;
  fs::path path = call_.resolve(source);
  for (std::ptrdiff_t level = 0; level <= folders; ++level, path = path.parent_path()) {
    if (fs::last_write_time(path, error) > made || error) return false;
  }
  return true;
}

}  // namespace gpuc::imgproc

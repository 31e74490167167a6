#include "io/metadata/edit.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "io/metadata/exif_colour.hpp"
#include "io/metadata/gdal_tags.hpp"
#include "io/metadata/iptc.hpp"
#include "io/metadata/position.hpp"

namespace gpuc {
namespace {

using enum MetadataPolicy;
using Name = Xmp::Name;

constexpr Name xmp_orientation{xmp_namespace::tiff, "Orientation"};

bool is_copyright(const Name& name) {
  return name.space == xmp_namespace::rights || name == Name{xmp_namespace::dublin_core, "rights"} ||
         name == Name{xmp_namespace::dublin_core, "creator"} || name == Name{xmp_namespace::photoshop, "Credit"};
}

// Previews, and directories of gain maps and videos that followed the old picture in its file.
bool is_stale(const Name& name) {
  return name == Name{xmp_namespace::basic, "Thumbnails"} || name.space == "http://ns.adobe.com/hdr-gain-map/1.0/" ||
         name.space == "http://ns.google.com/photos/1.0/container/" || name.local.starts_with("MotionPhoto") ||
         name.local.starts_with("MicroVideo");
}

// Microscopy programs put the sizes, type and number of their images in the description, and trust it over the file.
bool is_stale_description(std::string_view description, const PictureFacts& facts) {
  const bool gives_sizes = description.starts_with("{\"shape\"") || description.find("<OME") != std::string_view::npos;
  if (!facts.has_all_samples) return gives_sizes || description.starts_with("ImageJ=");
  return gives_sizes && facts.frame.changes_anything();
}

// Google's cameras embed depth maps, original pictures and sound, each as "Data" in a namespace of its own.
std::vector<std::string> namespaces_with_attachments(Xmp& xmp) {
  std::vector<std::string> spaces;
  xmp.remove_properties([&](const Name& name) {
    if (name.space.starts_with("http://ns.google.com/photos/") && name.local == "Data") spaces.emplace_back(name.space);
    return false;
  });
  return spaces;
}

void move_texts_to(Exif& exif, const std::vector<TextEntry>& texts) {
  constexpr std::array<Named<std::uint16_t>, 3> tags{
      {{"Author", exif_tag::artist}, {"Copyright", exif_tag::copyright}, {"Description", exif_tag::description}}};
  for (const TextEntry& entry : texts) {
    if (const auto tag = value_named(tags, entry.key)) exif.main.emplace(*tag, Exif::Field::of_text(entry.text));
  }
}

class Editor {
 public:
  Editor(MetadataPolicy policy, const PictureFacts& facts) : policy_(policy), facts_(facts) {}

  bool position_removed() const { return position_removed_; }
  const std::vector<std::string>& losses() const { return losses_; }

  void edit_texts(std::vector<TextEntry>& texts) {
    std::erase_if(texts, [&](const TextEntry& entry) {
      if (policy_ == Copyright) return entry.key != "Copyright" && entry.key != "Author";
      // ImageMagick copies EXIF into text chunks, and thumbnailers note the size there. Both would go stale.
      return policy_ == None || entry.key.starts_with("exif:") || entry.key.starts_with("Thumb::");
    });
    if (policy_ != All) position_removed_ |= remove_position(texts);
  }

  void edit_exif(Bytes& block, const std::vector<TextEntry>& texts) {
    std::optional<Exif> parsed = Exif::parse(block);
    if (!parsed && !block.empty() && keeps_unparsed()) return;
    Exif exif = parsed && policy_ != None ? *std::move(parsed) : Exif();
    if (policy_ == Copyright) {
      std::erase_if(exif.main, [](const auto& field) {
        return field.first != exif_tag::artist && field.first != exif_tag::copyright;
      });
      exif = {.order = exif.order, .main = exif.main};
    }
    if (policy_ != All) position_removed_ |= remove_position(exif);
    if (!facts_.holds_texts) move_texts_to(exif, texts);
    reframe(exif, facts_.frame);
    drop_stale_gdal_items(exif);
    if (const auto description = exif.main.find(exif_tag::description); description != exif.main.end()) {
      const std::string_view text = text_of(description->second.value);
      if (is_stale_description(text, facts_)) {
        if (text.find("<OME") != std::string_view::npos) note_loss("its OME description");
        exif.main.erase(description);
      }
    }
    if (facts_.orientation != 1 || exif.main.contains(exif_tag::orientation)) {
      exif.set_integer(exif.main, exif_tag::orientation, narrow<std::uint32_t>(facts_.orientation));
    }
    // Tags that the source's own format overruled would otherwise speak for a result that has no profile.
    if (facts_.converted_to_srgb || (!facts_.has_profile && !colorimetry_of(exif).is_srgb())) declare_srgb(exif);
    block = exif.empty() ? Bytes() : exif.serialise();
  }

  void edit_xmp(std::string& packet) {
    std::optional<Xmp> xmp = policy_ == None ? std::nullopt : Xmp::parse(packet);
    if (!xmp && !keeps_unparsed()) packet.clear();
    if (!xmp) return;
    const std::vector<std::string> attachments = namespaces_with_attachments(*xmp);
    xmp->remove_properties([&](const Name& name) {
      const bool names_colour_space =
          name.space == xmp_namespace::photoshop && (name.local == "ICCProfile" || name.local == "ColorMode");
      if (facts_.converted_to_srgb && names_colour_space) return true;
      return policy_ == Copyright ? !is_copyright(name) : is_stale(name);
    });
    if (policy_ != All) position_removed_ |= remove_position(*xmp);
    reframe(*xmp, facts_.frame);
    for (const std::string& space : attachments) {
      if (xmp->get({space, "Data"})) continue;
      xmp->remove_properties([&](const Name& name) { return name.space == space; });
      note_loss("the depth map or second picture in its XMP");
    }
    xmp->update(xmp_orientation, std::to_string(facts_.orientation));
    if (facts_.converted_to_srgb) xmp->update({xmp_namespace::exif, "ColorSpace"}, "1");
    packet = xmp->empty() ? std::string() : xmp->serialise();
  }

  void edit_iptc(Bytes& records) {
    if (policy_ == None) records.clear();
    if (policy_ == Copyright) records = iptc_copyright(records);
    if (policy_ != All) position_removed_ |= remove_iptc_position(records);
    reframe_iptc(records, facts_.frame);
  }

 private:
  void note_loss(const std::string& what) {
    if (policy_ == All && std::ranges::count(losses_, what) == 0) losses_.push_back(what);
  }

  bool keeps_unparsed() const { return policy_ == All && !facts_.frame.changes_anything(); }

  MetadataPolicy policy_;
  const PictureFacts& facts_;
  bool position_removed_ = false;
  std::vector<std::string> losses_;
};

}  // namespace

int orientation_of(const Metadata& metadata) {
  if (metadata.orientation) return *metadata.orientation;
  std::optional<std::uint64_t> code;
  if (const std::optional<Exif> exif = Exif::parse(metadata.exif))
    code = exif->integer(exif->main, exif_tag::orientation);
  if (!code) {
    if (const std::optional<Xmp> xmp = Xmp::parse(metadata.xmp))
      code = parse_count(trim(xmp->get(xmp_orientation).value_or("")));
  }
  return code >= 1U && code <= 8U ? static_cast<int>(*code) : 1;
}

EditedMetadata edit_metadata(Metadata metadata, MetadataPolicy policy, const PictureFacts& facts) {
  Editor editor(policy, facts);
  metadata.orientation.reset();
  editor.edit_texts(metadata.texts);
  editor.edit_exif(metadata.exif, metadata.texts);
  editor.edit_xmp(metadata.xmp);
  editor.edit_iptc(metadata.iptc);
  if (metadata.dots_per_inch) metadata.dots_per_inch = facts.frame.resolution_from(*metadata.dots_per_inch);
  metadata.geo = metadata.geo.moved(facts.frame.to_source);
  return {std::move(metadata), editor.position_removed(), editor.losses()};
}

}  // namespace gpuc

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pugi {
class xml_document;  // NOLINT(readability-identifier-naming)
}

namespace gpuc {

namespace xmp_namespace {
constexpr std::string_view basic = "http://ns.adobe.com/xap/1.0/";
constexpr std::string_view camera_raw = "http://ns.adobe.com/camera-raw-settings/1.0/";
constexpr std::string_view dublin_core = "http://purl.org/dc/elements/1.1/";
constexpr std::string_view exif = "http://ns.adobe.com/exif/1.0/";
constexpr std::string_view panorama = "http://ns.google.com/photos/1.0/panorama/";
constexpr std::string_view photoshop = "http://ns.adobe.com/photoshop/1.0/";
constexpr std::string_view rights = "http://ns.adobe.com/xap/1.0/rights/";
constexpr std::string_view tiff = "http://ns.adobe.com/tiff/1.0/";
}  // namespace xmp_namespace

/// An XMP packet. Properties are found by namespace, whatever their prefix, and whether element or attribute.
/// It owns the parsed document, and is for one thread at a time. A Name that a callback gets points into the document.
class Xmp {
 public:
  struct Name {
    std::string_view space;
    std::string_view local;
    bool operator==(const Name&) const = default;
  };
  using Predicate = std::function<bool(const Name&)>;

  /// Gives nothing unless it is well-formed XML with an RDF element.
  static std::optional<Xmp> parse(std::string_view packet);
  Xmp(Xmp&&) noexcept;
  Xmp& operator=(Xmp&&) noexcept;
  ~Xmp();

  std::string serialise() const;
  bool empty() const;

  std::optional<std::string> get(const Name& name) const;

  /// Changes a simple property wherever it is present.
  void update(const Name& name, const std::string& value);

  /// The same for a field at any depth within a property.
  void update_field(const Name& property, const Name& field, const std::string& value);

  /// Removes the top-level properties that match.
  void remove_properties(const Predicate& should_remove);

  /// Removes properties, fields and list items that match by name and text. An item has the name of its list.
  void remove_at_any_depth(const std::function<bool(const Name&, std::string_view value)>& should_remove);

  /// JPEG holds what does not fit in one segment in an extension, which the main packet names by a digest.
  struct Extension {
    std::string digest;
    std::string packet;
  };
  std::optional<std::string> extension_digest() const;
  void merge_extension(const Xmp& extension);

  /// Moves the largest properties out, until this packet is at most `limit` bytes.
  Extension split_extension(std::size_t limit);

 private:
  Xmp();

  std::unique_ptr<pugi::xml_document> document_;
};

}  // namespace gpuc

#include "io/metadata/xmp.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <md5.h>
#include <pugixml.hpp>

#include "base/bytes.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"

namespace gpuc {
namespace {

constexpr std::string_view rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
constexpr Xmp::Name extension_pointer{"http://ns.adobe.com/xmp/note/", "HasExtendedXMP"};

// An element, or one of its attributes.
struct Property {
  pugi::xml_node node;
  pugi::xml_attribute attribute = {};

  Xmp::Name name() const {
    const std::string_view qualified = attribute ? attribute.name() : node.name();
    const std::size_t colon = qualified.find(':');
    const std::string declaration =
        colon == std::string_view::npos ? "xmlns" : "xmlns:" + std::string(qualified.substr(0, colon));
    pugi::xml_node scope = node;
    while (scope && !scope.attribute(declaration.c_str())) scope = scope.parent();
    return {scope.attribute(declaration.c_str()).value(), qualified.substr(colon + 1)};
  }

  // RDF's own elements and attributes only give structure, so they go by the name of what they belong to.
  Xmp::Name owner_name() const {
    Xmp::Name found = name();
    for (pugi::xml_node scope = node; scope && found.space == rdf; scope = scope.parent())
      found = Property{scope}.name();
    return found;
  }

  std::string value() const {
    if (attribute) return attribute.value();
    std::string text;
    for (const pugi::xml_node child : node.children()) text += child.value();
    return text;
  }

  void set(const std::string& text) {
    if (!attribute.set_value(text.c_str())) node.text().set(text.c_str());
  }

  void remove() {
    if (attribute) {
      node.remove_attribute(attribute);
    } else {
      node.parent().remove_child(node);
    }
  }
};

std::vector<Property> members_of(pugi::xml_node node) {
  std::vector<Property> members;
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const Property property{node, attribute};
    if (!std::string_view(attribute.name()).starts_with("xml") && property.name().space != rdf)
      members.push_back(property);
  }
  for (const pugi::xml_node child : node.children()) {
    if (child.type() == pugi::node_element) members.push_back({child});
  }
  return members;
}

// Calls `visit` for `top` and all within it, except within those for which it returns false.
void walk_properties(const Property& top, const std::function<bool(Property&)>& visit) {
  for (std::vector<Property> pending{top}; !pending.empty();) {
    Property property = pending.back();
    pending.pop_back();
    if (!visit(property) || property.attribute) continue;
    for (const pugi::xml_attribute attribute : property.node.attributes()) {
      if (!std::string_view(attribute.name()).starts_with("xml")) pending.push_back({property.node, attribute});
    }
    for (const pugi::xml_node child : property.node.children()) {
      if (child.type() == pugi::node_element) pending.push_back({child});
    }
  }
}

pugi::xml_node rdf_of(const pugi::xml_document& document) {
  return document.find_node([](pugi::xml_node node) { return Property{node}.name() == Xmp::Name{rdf, "RDF"}; });
}

std::vector<Property> properties_of(const pugi::xml_document& document) {
  std::vector<Property> properties;
  for (const pugi::xml_node description : rdf_of(document).children()) {
    for (const Property& property : members_of(description)) properties.push_back(property);
  }
  return properties;
}

struct TextWriter final : pugi::xml_writer {
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
  std::string text;
};

std::string text_of_node(pugi::xml_node node) {
  TextWriter writer;
  node.print(writer, "", pugi::format_raw);
  return std::move(writer.text);
}

std::size_t size_of(const Property& property) {
  return property.attribute ? std::string_view(property.attribute.value()).size() : text_of_node(property.node).size();
}

// Deep nesting would exhaust the stack, and names are looked up among an element's attributes one by one.
struct LimitCheck final : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    return std::cmp_less(depth(), max_xmp_depth) &&
           std::cmp_less_equal(std::distance(node.attributes_begin(), node.attributes_end()), max_xmp_attributes);
  }
};

std::string md5_of(std::string_view text) {
  std::array<char, MD5_DIGEST_STRING_LENGTH> digits{};
  std::string digest = MD5Data(bytes_of(text).data(), text.size(), digits.data());
  std::ranges::transform(digest, digest.begin(),
                         [](char c) { return c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c; });
  return digest;
}

}  // namespace

Xmp::Xmp() : document_(std::make_unique<pugi::xml_document>()) {}
Xmp::Xmp(Xmp&&) noexcept = default;
Xmp& Xmp::operator=(Xmp&&) noexcept = default;
Xmp::~Xmp() = default;

std::optional<Xmp> Xmp::parse(std::string_view packet) {
  Xmp xmp;
  packet = packet.substr(0, packet.rfind('>') + 1);
  LimitCheck limits;
  if (!xmp.document_->load_buffer(packet.data(), packet.size()) || !xmp.document_->traverse(limits))
    return std::nullopt;
  if (!rdf_of(*xmp.document_)) return std::nullopt;
  return xmp;
}

std::string Xmp::serialise() const {
  return fmt::format("<?xpacket begin=\"\xef\xbb\xbf\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>{}<?xpacket end=\"w\"?>",
                     text_of_node(document_->document_element()));
}

bool Xmp::empty() const { return properties_of(*document_).empty(); }

std::optional<std::string> Xmp::get(const Name& name) const {
  for (const Property& property : properties_of(*document_)) {
    if (property.name() == name) return property.attribute ? property.attribute.value() : property.node.child_value();
  }
  return std::nullopt;
}

void Xmp::update(const Name& name, const std::string& value) {
  for (Property& property : properties_of(*document_)) {
    if (property.name() == name) property.set(value);
  }
}

void Xmp::update_field(const Name& property, const Name& field, const std::string& value) {
  for (const Property& top : properties_of(*document_)) {
    if (top.name() != property) continue;
    walk_properties(top, [&](Property& member) {
      if (member.name() == field) member.set(value);
      return true;
    });
  }
}

void Xmp::remove_properties(const Predicate& should_remove) {
  for (Property& property : properties_of(*document_)) {
    if (should_remove(property.name())) property.remove();
  }
}

void Xmp::remove_at_any_depth(const std::function<bool(const Name&, std::string_view value)>& should_remove) {
  walk_properties({document_->document_element()}, [&](Property& property) {
    const bool goes = should_remove(property.owner_name(), property.value());
    if (goes) property.remove();
    return !goes;
  });
}

std::optional<std::string> Xmp::extension_digest() const { return get(extension_pointer); }

void Xmp::merge_extension(const Xmp& extension) {
  remove_properties([](const Name& name) { return name == extension_pointer; });
  for (const pugi::xml_node description : rdf_of(*extension.document_).children()) {
    pugi::xml_node copy = rdf_of(*document_).append_copy(description);
    for (pugi::xml_node scope = description.parent(); scope; scope = scope.parent()) {
      for (const pugi::xml_attribute declaration : scope.attributes()) {
        if (std::string_view(declaration.name()).starts_with("xmlns") && !copy.attribute(declaration.name()))
          copy.append_copy(declaration);
      }
    }
  }
}

Xmp::Extension Xmp::split_extension(std::size_t limit) {
  constexpr std::size_t pointer_size = 300;
  remove_properties([](const Name& name) { return name == extension_pointer; });
  Xmp other;
  other.document_->reset(*document_);
  std::vector<Property> here = properties_of(*document_);
  std::vector<Property> there = properties_of(*other.document_);

  std::vector<std::pair<std::size_t, std::size_t>> by_size;
  by_size.reserve(here.size());
  for (std::size_t i = 0; i < here.size(); ++i) by_size.emplace_back(size_of(here[i]), i);
  std::ranges::sort(by_size, std::greater());
  std::size_t total = serialise().size() + pointer_size;
  for (const auto& [size, index] : by_size) {
    const bool moves = total > limit;
    (moves ? here : there)[index].remove();
    if (moves) total -= size;
  }

  Extension extension{.packet = text_of_node(other.document_->document_element())};
  extension.digest = md5_of(extension.packet);
  pugi::xml_node pointer = rdf_of(*document_).append_child("rdf:Description");
  pointer.append_attribute("xmlns:rdf") = std::string(rdf).c_str();
  pointer.append_attribute("xmlns:xmpNote") = std::string(extension_pointer.space).c_str();
  pointer.append_attribute("rdf:about") = "";
  pointer.append_attribute("xmpNote:HasExtendedXMP") = extension.digest.c_str();
  return extension;
}

}  // namespace gpuc

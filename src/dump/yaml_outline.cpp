#include "dump/yaml_outline.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "dump/lines.h"
#include "model/descriptor.h"
#include "model/kind.h"

namespace truestatus::dump {
namespace {

// The key of "key:" or "key: value", of any spelling that has no space.
std::string_view AnyKeyOf(std::string_view content) {
  std::string_view word = content.substr(0, content.find_first_of(" \t\r\n"));
  if (word.size() < 2 || !word.ends_with(':')) return {};
  word.remove_suffix(1);
  const bool quoted = word.size() > 2 && (word.front() == '"' || word.front() == '\'');
  return quoted ? word.substr(1, word.size() - 2) : word;
}

}  // namespace

Outline::Role Outline::RoleOf(std::string_view line) {
  const size_t last_width = std::exchange(last_width_, line.size());
  widest_ = std::max(widest_, last_width);
  // Nearly every line lies deep within an item.
  if (item_indent_ && line.size() > *item_indent_ && line[*item_indent_] == ' ' && line[0] == ' ') {
    return Role::kInside;
  }
  const size_t indent = std::min(line.find_first_not_of(" \t\r\n"), line.size());
  const std::string_view content = line.substr(indent);
  if (content.empty()) last_width_ = 0;
  // YAML breaks lines at the last three too, so kubectl prints the indentation after them.
  if (content.empty() || StartsWithAny(content, {"#", "\u2028", "\u2029", "\xC2\x85"})) {
    return Role::kInside;
  }
  if (IsDocumentMark(line)) {
    *this = {};
    flow_ = started_ = Trim(line).size() > 3 && !Trim(line.substr(3)).starts_with('#');
    return line.starts_with('-') ? Role::kDocument : Role::kInside;
  }
  const bool first = !std::exchange(started_, true);
  if (first) flow_ = StartsWithAny(content, {"{", "["});
  if (first) margin_ = indent;
  if (!flow_ && (Trim(content) == "-" || content.starts_with("- "))) {
    if (item_indent_ == indent) return Role::kItem;
    of_objects_ |= IsObjectKey(AnyKeyOf(Trim(content.substr(1))));
    if (first || std::exchange(expects_items_, false)) item_indent_ = indent;
    return Role::kInside;
  }
  expects_items_ = false;
  if (indent > margin_) return Role::kInside;
  if (flow_) {
    const bool goes_on = StartsWithAny(content, {"{", "}", "[", "]", "\"", "'", ","});
    return goes_on || !YamlKeyOf(content).empty() ? Role::kInside : Role::kOutside;
  }
  constexpr size_t kNarrowestConsole = 40;
  return MarginRole(content, last_width == 0, last_width == widest_ && widest_ > kNarrowestConsole);
}

Outline::Role Outline::MarginRole(std::string_view content, bool after_blank, bool after_widest) {
  item_indent_.reset();
  last_width_ = 1;  // Only the lines within a value are long enough to be wrapped.
  const Opening opening = OpeningOf(content);
  if (opening != Opening::kYaml && opening != Opening::kProse && opening != Opening::kDebris) {
    return Role::kOutside;
  }
  const std::string_view key = AnyKeyOf(content);
  if (keys_.empty() && StartsWithAny(content, {"&", "!", "%"})) return Role::kInside;
  if (opening == Opening::kProse && after_blank && key != "<<") return Role::kOutside;
  if (key.empty()) return of_objects_ ? Role::kIntruder : Role::kOutside;
  if (BeginsAnother(key)) return Role::kOutside;
  // The rest of a wrapped line may look like a key. These kinds have none but the usual.
  const std::optional<model::Kind> kind = model::KindOf(kind_);
  const bool plain = keys_.contains("items") || (kind && model::DescriptorOf(*kind).shape.parts !=
                                                             model::Shape::Parts::kOther);
  if (plain && after_widest && !IsObjectKey(key)) return Role::kIntruder;
  keys_.emplace(key);
  of_objects_ |= IsObjectKey(key);
  if (key == "kind") kind_ = Trim(content.substr(content.find(':') + 1));
  expects_items_ = Trim(content) == "items:";
  return Role::kInside;
}

// `kubectl get -o yaml >> file` puts nothing between its documents. The next one shows by a key
// that this one has already, or that only another kind has.
bool Outline::BeginsAnother(std::string_view key) const {
  if (keys_.contains(key)) return true;
  if (kind_.empty() && !keys_.contains("spec")) return false;
  const auto only_in = [&](std::string_view kind) { return kind_.find(kind) == std::string::npos; };
  if (key == "addressType") return only_in("EndpointSlice");
  if (key == "subsets") return only_in("Endpoints");
  if (!model::KindOf(kind_) && !kind_.ends_with("List")) return false;
  if (key == "endpoints" || key == "ports") return only_in("EndpointSlice");
  if (key == "data" || key == "revision") return only_in("ControllerRevision");
  return key == "items" && only_in("List");
}

}  // namespace truestatus::dump

#include "dump/yaml_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "decode/bounds.h"
#include "dump/lines.h"
#include "dump/yaml_batches.h"

namespace truestatus::dump {
namespace {

constexpr size_t kLargestUncutYaml = 2 * decode::kLargestObject;

// Follows the outermost level of block YAML from line to line, to know where it can be cut.
class Outline {
 public:
  enum class Role : uint8_t {
    kInside,
    kDocument,  // It starts a document.
    kItem,      // It starts an item of the list, and not the first.
    kOutside,   // It is not this document's.
  };

  Role RoleOf(std::string_view line) {
    // Nearly every line lies deep within an item.
    if (item_indent_ && line.size() > *item_indent_ && line[*item_indent_] == ' ' &&
        line[0] == ' ') {
      return Role::kInside;
    }
    const size_t indent = std::min(line.find_first_not_of(" \t\r\n"), line.size());
    const std::string_view content = line.substr(indent);
    if (content.empty() || content.starts_with('#')) return Role::kInside;
    if (IsDocumentMark(line)) {
      *this = {};
      flow_ = started_ = Trim(line).size() > 3 && !Trim(line.substr(3)).starts_with('#');
      return line.starts_with('-') ? Role::kDocument : Role::kInside;
    }
    const bool first = !std::exchange(started_, true);
    if (first) flow_ = content.starts_with('{') || content.starts_with('[');
    if (first) margin_ = indent;
    if (!flow_ && (Trim(content) == "-" || content.starts_with("- ")))
      return DashRole(indent, first);
    if (indent > margin_) {
      expects_items_ = false;
      return Role::kInside;
    }
    return MarginRole(content, first);
  }

  // What makes a batch that starts at an item a document of its own.
  std::string list_opening() const {
    return bare_list_ ? "\n" : std::string(margin_, ' ') + "items:\n";
  }

 private:
  Role DashRole(size_t indent, bool first) {
    if (item_indent_ == indent) return Role::kItem;
    bare_list_ |= first;
    if (first || std::exchange(expects_items_, false)) item_indent_ = indent;
    return Role::kInside;
  }

  Role MarginRole(std::string_view content, bool first) {
    item_indent_.reset();
    const std::string_view key = YamlKeyOf(content);
    if (key.empty()) {
      const std::string_view may_start = flow_ ? "{}[]\"',%" : "\"'&*!?:%<$";
      const bool prompt =
          content.size() > 1 && content[1] == ' ' && (content[0] == '$' || content[0] == '%');
      return prompt || may_start.find(content.front()) == std::string_view::npos ? Role::kOutside
                                                                                 : Role::kInside;
    }
    if (flow_) return Role::kInside;
    // `kubectl get -o yaml >> file` puts nothing between its documents.
    if (key == first_key_) return Role::kOutside;
    if (first) first_key_ = key;
    expects_items_ = Trim(content) == "items:";
    return Role::kInside;
  }

  bool started_ = false;
  bool flow_ = false;
  bool bare_list_ = false;
  bool expects_items_ = false;
  size_t margin_ = 0;
  std::string first_key_;
  std::optional<size_t> item_indent_;
};

}  // namespace

Result<> ReadYaml(Input& input, size_t& line, const decode::PieceSink& sink, size_t batch_bytes) {
  YamlBatches batches(sink);
  YamlBatch batch{.first_line = line};
  Outline outline;
  bool at_line_start = true;
  for (std::string_view text = input.PeekLine(); !text.empty(); text = input.PeekLine()) {
    const Outline::Role role = at_line_start ? outline.RoleOf(text) : Outline::Role::kInside;
    if (role == Outline::Role::kOutside && !batch.text.empty()) break;
    if (role != Outline::Role::kInside && batch.text.size() >= batch_bytes) {
      const bool in_list = batch.breaks_list = role == Outline::Role::kItem;
      YamlBatch next{in_list ? outline.list_opening() : "", line - (in_list ? 1 : 0), in_list};
      next.text.reserve(batch_bytes + batch_bytes / 4);
      RETURN_IF_ERROR(batches.Add(std::exchange(batch, std::move(next))));
    }
    if (batch.text.size() > kLargestUncutYaml) {
      return decode::MalformedAt(
          line,
          fmt::format("a YAML object, or a list in flow style, is larger than the limit of {} "
                      "MiB",
                      kLargestUncutYaml / decode::kMebibyte));
    }
    batch.text.append(text);
    input.Take(text.size());
    at_line_start = text.ends_with('\n');
    if (at_line_start) ++line;
  }
  return batches.AddLast(std::move(batch));
}

}  // namespace truestatus::dump

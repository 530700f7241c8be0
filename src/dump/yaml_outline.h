#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace truestatus::dump {

// Follows the outermost level of YAML from line to line, to know where it ends and can be cut.
class Outline {
 public:
  enum class Role : uint8_t {
    kInside,
    kDocument,  // It starts a document with a mark.
    kItem,      // It starts an item of the list, and not the first.
    kOutside,   // The document ended before it.
    kIntruder,  // It is no YAML, and nothing shows that the object before it has ended.
  };

  Role RoleOf(std::string_view line);

  // What makes a batch that starts at an item a document of its own.
  std::string list_opening() const {
    return keys_.empty() ? "\n" : std::string(margin_, ' ') + "items:\n";
  }

 private:
  Role MarginRole(std::string_view content, bool after_blank, bool after_widest);
  bool BeginsAnother(std::string_view key) const;

  bool started_ = false;
  bool flow_ = false;
  bool of_objects_ = false;
  bool expects_items_ = false;
  size_t margin_ = 0;
  size_t widest_ = 0;
  size_t last_width_ = 0;  // 0 after a blank line.
  std::set<std::string, std::less<>> keys_;
  std::string kind_;
  std::optional<size_t> item_indent_;
};

}  // namespace truestatus::dump

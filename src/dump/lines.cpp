#include "dump/lines.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"

namespace truestatus::dump {
namespace {

std::string_view AfterBlanks(std::string_view text) {
  return text.substr(static_cast<size_t>(std::ranges::find_if_not(text, IsBlank) - text.begin()));
}

// A bracket may also open a prompt such as "[root@host ~]#", or YAML in flow style.
Opening BracketOpening(std::string_view text) {
  while (text.starts_with('[')) text = AfterBlanks(text.substr(1));
  if (text.empty() || text.starts_with(']')) return Opening::kJson;
  if (!text.starts_with('{')) return Opening::kProse;
  text = AfterBlanks(text.substr(1));
  const bool flow_yaml =
      text.starts_with('#') || text.starts_with('\'') || !YamlKeyOf(text).empty();
  return flow_yaml ? Opening::kYaml : Opening::kJson;
}

bool OpensYaml(std::string_view line, bool indented) {
  if (line.starts_with('-') && line.size() > 1 && IsBlank(line[1])) {
    line = AfterBlanks(line.substr(1));
    if (line.starts_with('{') || line.starts_with('&')) return true;
  }
  if (!indented &&
      StartsWithAny(line, {"\"apiVersion\":", "\"kind\":", "'apiVersion':", "'kind':"})) {
    return true;
  }
  const std::string_view key = YamlKeyOf(line);
  if (!indented) return !key.empty();
  return key == "addressType" || (IsObjectKey(key) && key != "spec" && key != "status");
}

// For a line that opens no data.
Opening AsideOpening(std::string_view line) {
  if (line.starts_with(kFence)) return Opening::kBreak;
  const auto has = [&](std::string_view text) { return Holds(line, text); };
  // Some prompts start with a symbol, or with a code that sets the window's title.
  const bool symbol = !line.empty() && std::isprint(static_cast<unsigned char>(line.front())) == 0;
  const bool prompt = (symbol && !line.starts_with("\u00A0")) || line.starts_with("]0;") ||
                      std::ranges::any_of(std::array{"$ ", "# ", "% ", "> ", ">k"}, has) ||
                      line.starts_with("+ ") || line.find_last_of("$#%>") + 1 == line.size();
  if (prompt) return has("kubectl ") ? Opening::kBreak : Opening::kAside;
  // klog starts a line with its severity and the date: "W0301 ".
  const bool logged = StartsWithAny(line, {"I", "W", "E"}) && line.size() > 5 && line[5] == ' ' &&
                      ParseInteger(line.substr(1, 4));
  const bool warning = StartsWithAny(line, {"Warning: ", "warning: ", "No resources found"});
  return logged || warning ? Opening::kAside : Opening::kProse;
}

}  // namespace

Opening OpeningOf(std::string_view text) {
  const size_t indent = std::min(text.find_first_not_of(" \t\r"), text.size());
  text.remove_prefix(indent);
  if (StartsWithAny(text, {"{", "["}) && BracketOpening(text) != Opening::kProse) {
    return BracketOpening(text);
  }
  if (text.starts_with("--- ") && !StartsWithAny(text.substr(4), {"#", "\r", "\n"})) {
    return StartsWithAny(text.substr(4), {"{", "[", "!", "&"}) ? Opening::kYaml : Opening::kProse;
  }
  if (OpensYaml(text, indent > 0) && !StartsWithAny(text, {"ok: [", "changed: ["}))
    return Opening::kYaml;
  if (StartsWithAny(text, {"\"", "}", "]", ","}) && !text.starts_with("]0;"))
    return Opening::kDebris;
  if (text.starts_with("==== START logs for ")) return Opening::kLogs;
  if (StartsWithAny(text, {"NAME ", "NAME\t", "NAMESPACE ", "LAST SEEN ", "Name:  "})) {
    return Opening::kTable;
  }
  const bool complaint = StartsWithAny(
      text, {"error: ", "Error from server", "The connection to the server", "Unable to connect"});
  return complaint ? Opening::kComplaint : AsideOpening(Trim(text.substr(0, text.find('\n'))));
}

std::string_view YamlKeyOf(std::string_view line) {
  if (line.empty() || std::islower(static_cast<unsigned char>(line.front())) == 0) return {};
  const auto in_key = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  const auto length = static_cast<size_t>(std::ranges::find_if_not(line, in_key) - line.begin());
  const std::string_view key = line.substr(0, length);
  const std::string_view rest = line.substr(length);
  if (!rest.starts_with(':') || (rest.size() > 1 && !IsBlank(rest[1]))) return {};
  return key == "error" || key == "warning" ? std::string_view() : key;
}

bool IsObjectKey(std::string_view key) {
  return key == "apiVersion" || key == "kind" || key == "items" || key == "metadata" ||
         key == "spec" || key == "status";
}

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool IsDocumentMark(std::string_view line) {
  return StartsWithAny(line, {"---", "..."}) && (line.size() == 3 || IsBlank(line[3]));
}

}  // namespace truestatus::dump

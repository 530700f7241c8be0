#include "report/yaml.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::report {
namespace {

// Errs towards quoting: whatever starts with a digit may be a number or a date to some reader.
bool StandsUnquoted(std::string_view text) {
  constexpr std::array<std::string_view, 9> kKeywords{"y",   "n",    "yes",   "no",  "on",
                                                      "off", "true", "false", "null"};
  const auto harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(" ./_-=,;()[]").find(static_cast<char>(letter)) != std::string::npos;
  };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         text.back() != ' ' && std::ranges::all_of(text, harmless) &&
         std::ranges::count(kKeywords, Lowercase(text)) == 0;
}

std::string YamlScalar(const Json& value) {
  if (!value.is_string()) return DumpJson(value);
  const auto& text = value.get_ref<const std::string&>();
  if (StandsUnquoted(text)) return text;
  // JSON mends broken UTF-8, but lets through characters that YAML forbids. fmt escapes those.
  return fmt::format("{:?}", Json::parse(DumpJson(value)).get<std::string>());
}

bool IsYamlBlock(const Json& value) { return value.is_structured() && !value.empty(); }

// The first line goes where `yaml` ends; the others are indented.
void AppendYaml(const Json& value, size_t indent, std::string& yaml) {
  if (!IsYamlBlock(value)) {
    yaml += YamlScalar(value) + "\n";
    return;
  }
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    if (entry != value.begin()) yaml.append(indent, ' ');
    // As kubectl prints it, a list stands at the depth of its key.
    const size_t inner = value.is_object() && entry->is_array() ? indent : indent + 2;
    if (value.is_array()) {
      yaml += "- ";
    } else {
      yaml += YamlScalar(entry.key());
      yaml += IsYamlBlock(*entry) ? ":\n" + std::string(inner, ' ') : ": ";
    }
    AppendYaml(*entry, inner, yaml);
  }
}

}  // namespace

std::string ToYaml(const Json& value) {
  std::string yaml;
  AppendYaml(value, 0, yaml);
  return yaml;
}

}  // namespace truestatus::report

#include "cli/output_flag.h"

#include <algorithm>
#include <array>
#include <iostream>

#include "base/json.h"
#include "report/yaml.h"

namespace truestatus::cli {
namespace {

constexpr std::array<std::string_view, 5> kFormatNames{"text", "json", "yaml", "junit", "html"};

std::string FormatName(Format format) {
  return std::string(kFormatNames.at(static_cast<size_t>(format)));
}

}  // namespace

void AddOutputFlag(Command& command, Format& target, std::initializer_list<Format> offered) {
  const auto set = [&target](const std::string& name) -> Result<> {
    target = static_cast<Format>(std::ranges::find(kFormatNames, name) - kFormatNames.begin());
    return {};
  };
  Flag flag{.names = "-o,--output",
            .value_name = "FORMAT",
            .help = "The form of the result.",
            .set = set,
            .default_value = FormatName(target)};
  std::ranges::transform(offered, std::back_inserter(flag.choices), FormatName);
  command.flags.push_back(std::move(flag));
}

void PrintDocument(const Json& document, Format format) {
  std::cout << (format == Format::kYaml ? report::ToYaml(document) : DumpJson(document, 2) + "\n");
}

}  // namespace truestatus::cli

// YAML, cut at every chance. Whatever comes out must be JSON.
#include "decode/yaml.h"
#include "dump/yaml_stream.h"
#include "require.h"
#include "support/source.h"

#include <nlohmann/json.hpp>

namespace truestatus::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = Bytes(data, size);
  dump::Input input(dump::SourceOf(bytes));
  size_t line = 1;
  const auto check = [](const decode::Piece& piece) {
    Require(nlohmann::json::accept(piece.json));
    return Result<>();
  };
  const Result<> read = dump::ReadYaml(input, line, check, size / 3);
  Require(read || !read.error().cause.empty());
  const Result<std::vector<std::string>> whole = decode::YamlToJson(bytes);
  Require(whole || !whole.error().cause.empty());
  return 0;
}

}  // namespace truestatus::fuzz

#include "dump/yaml_stream.h"

#include <gtest/gtest.h>

#include <string>

#include "support/source.h"

namespace truestatus::dump {
namespace {

// Every piece with its line, then the error or what was left unread.
std::string Transcript(std::string_view yaml, size_t batch_bytes) {
  Input input(SourceOf(yaml));
  size_t line = 1;
  std::string seen;
  const auto note = [&](const decode::Piece& piece) {
    seen += std::to_string(static_cast<int>(piece.part)) + "@" + std::to_string(piece.line);
    seen.append(piece.json).push_back('\n');
    return Result<>();
  };
  const Result<> read = ReadYaml(input, line, note, batch_bytes);
  return seen + (read ? "left: " + std::string(input.Peek()) : read.error().cause);
}

TEST(ReadYamlTest, WhereItIsCutMakesNoDifference) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"apiVersion: v1\nitems:\n- a: 1\n  b:\n  - 2\n# note\n- c: |\n    - x\n\n- d\nkind: List\n",
       "left: "},
      {"kind: List\r\nitems:\r\n  - a: 1\r\n  - b: 2\r\n  -\r\n    c: 3\r\n", "left: "},
      {"  kind: List\n  items:\n  - a: 1\n  - b: 2\n  other: 1\n", "left: "},
      {"items:\n- a: &x {b: 1}\n- c: 2\n- d: *x\n- &x e\n- *x\nother:\n- 1\n- 2\n", "left: "},
      {"- a: 1\n- b: 2\n---\nc: 3\n...\n---\nitems:\n- d\n- e\n", "left: "},
      {"{\n  kind: List,\n  items: [{\n    a: 1,\n  }, {\n    b: 2,\n  }],\n}\n", "left: "},
      {"items:\n- a\n- b\nkind: List\n$ exit\n", "left: $ exit\n"},
      {"kind: A\nx: 1\nkind: B\n", "left: kind: B\n"},
      {"kind: Pod\nstatus: {}\naddressType: IPv4\n", "left: addressType: IPv4\n"},
      {"kind: EndpointSlice\nmetadata: {}\naddressType: IPv4\n", "left: "},
      {"kind: A\nb: |\n  one\n\u2028  two\n\xC2\x85  three\nc: 1\n", "left: "},
      {"kind: A\nb: 1\n\nThanks\n", "left: Thanks\n"},
      {"items:\n- a\n- b\n- c: d: e\n- f\n",
       "line 4: the YAML is malformed: mapping values are not allowed in this context"},
  };
  for (const auto& [yaml, ending] : cases) {
    const std::string whole = Transcript(yaml, kYamlBatchBytes);
    EXPECT_TRUE(whole.ends_with(ending)) << whole;
    for (const size_t batch_bytes : {1, 12, 30}) EXPECT_EQ(Transcript(yaml, batch_bytes), whole);
  }
}

}  // namespace
}  // namespace truestatus::dump

#include "decode/yaml_shortcut.h"

#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <random>
#include <string>

namespace truestatus::decode {
namespace {

// Every piece with its line, or nothing if the text was refused.
std::optional<std::string> PiecesOf(std::string_view yaml, auto transcode) {
  std::string seen;
  Anchors anchors;
  const PieceSink note = [&](const Piece& piece) {
    seen += std::to_string(static_cast<int>(piece.part)) + "@" + std::to_string(piece.line);
    seen.append(piece.json).push_back('\n');
    return Result<>();
  };
  return transcode(yaml, 1, Lists::kCut, anchors, note) ? std::optional(seen) : std::nullopt;
}

TEST(YamlShortcutTest, ReadsAllThatKubectlPrints) {
  const std::string_view yaml = R"(---
apiVersion: v1
items:
- metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"kind": "Pod"}

        - not: an item
      note: "tab\there, and \
        \ folded"
      owner: Zoë
    managedFields:
    - fieldsV1:
        k:{"name":"main"}:
          .: {}
        'k:{"value":"a: b"}': {}
  spec:
    args:
    - --colour=#fff
    - ""
    - 'it''s'
    - - 1.10
      - 7
    - |-
      two
      lines
    volumes: []
  status:
    lastProbeTime: null
    message: a message that is long enough for the printer to fold it, which it does at
      a space
kind: List
)";
  EXPECT_EQ(
      PiecesOf(yaml, TranscodeRegularYaml),
      R"(1@2{"apiVersion":"v1","items":[]})"
      "\n"
      R"(2@4{"metadata":{"annotations":{"kubectl.kubernetes.io/last-applied-configuration":)"
      R"("{\"kind\": \"Pod\"}\n\n- not: an item\n","note":"tab\u0009here, and  folded",)"
      R"("owner":"Zoë"},"managedFields":[{"fieldsV1":{"k:{\"name\":\"main\"}":{".":{}},)"
      R"("k:{\"value\":\"a: b\"}":{}}}]},"spec":{"args":["--colour=#fff","","it's",["1.10",7],)"
      R"("two\nlines"],"volumes":[]},"status":{"lastProbeTime":null,"message":"a message that )"
      R"(is long enough for the printer to fold it, which it does at a space"}})"
      "\n"
      R"(3@33{"items":[],"kind":"List"})"
      "\n");
  EXPECT_EQ(PiecesOf(yaml, TranscodeRegularYaml), PiecesOf(yaml, TranscodeYaml));
}

TEST(YamlShortcutTest, LeavesOtherLayoutsToLibyaml) {
  for (const std::string_view yaml :
       {"# note\na: 1\n", "{a: 1}\n", "? a\n: 1\n", "a: \"b\nc: d\"\n", "a: &x\n- 1\n",
        "a: 1\n...\n", "a: 1\rb: 2\n", "a:\n  b: 1\u2028  c: 2\n"}) {
    EXPECT_FALSE(PiecesOf(yaml, TranscodeRegularYaml)) << yaml;
    EXPECT_TRUE(PiecesOf(yaml, TranscodeYaml)) << yaml;
  }
}

// A few lines that are often YAML, and often nearly so.
std::string DrawYaml(std::mt19937& random) {
  static constexpr std::array kKeys{"a:",   "items:", "b c:", "\"q\":", "'s':", "<<:",  "-x:",
                                    "a:b:", "a#:",    "a :",  "---:",   "-",    "- a:", "- -"};
  static constexpr std::array kValues{
      " 1",   " x",    " x y",  " null", " ~",     " {}",  " []",   " [1, a]",  " {a: 1}", " \"q\"",
      " 'q'", " \"q",  " q\"",  " |",    " >-",    " |+",  " |1",   " x: y",    " x #c",   " x#c",
      " x:",  " &a x", " *a",   " &a",   " !!int", " -",   " -1",   " - x",     " x ",     "  x",
      " ",    " \tx",  " x\ty", " é",    " \xff",  " ? x", " 'a''", " \"\\n\"", " x\r",    " %x"};
  static constexpr std::array kOddLines{"", "  ", "---", "...", "# c", "x", "\t", "--- a: 1"};
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  std::string yaml;
  size_t indent = 0;
  for (size_t lines = 1 + random() % 6; lines > 0; --lines) {
    const bool opens = random() % 3 == 0;
    yaml.append(indent, ' ');
    yaml += random() % 8 == 0 ? pick(kOddLines)
                              : std::string(pick(kKeys)) + (opens ? "" : pick(kValues));
    if (lines > 1 || random() % 16 != 0) yaml += '\n';
    if (random() % 4 == 0) {
      indent = random() % (indent + 3);
    } else if (opens) {
      indent += 2;
    }
  }
  return yaml;
}

TEST(YamlShortcutTest, WhateverItAcceptsLibyamlReadsAlike) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  size_t accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string yaml = DrawYaml(random);
    if (const std::optional<std::string> fast = PiecesOf(yaml, TranscodeRegularYaml)) {
      ++accepted;
      ASSERT_EQ(fast, PiecesOf(yaml, TranscodeYaml)) << yaml;
    }
  }
  EXPECT_GT(accepted, 2000U);
}

}  // namespace
}  // namespace truestatus::decode

#include "dump/json_stream.h"

#include <gtest/gtest.h>

#include <string>

#include "decode/documents.h"
#include "support/source.h"

namespace truestatus::dump {
namespace {

class JsonTranscriber : public decode::DocumentListener {
 public:
  void OnObject(decode::FoundObject found) override {
    seen += model::KeyOf(found.object).str() + " ";
  }
  void OnList(const decode::FoundList& /*list*/) override { seen += "list "; }
  Result<> OnOther(decode::Other /*what*/, std::string_view /*text*/) override {
    seen += "other ";
    return {};
  }

  std::string seen;
};

// What was stored, and then the error.
std::string JsonTranscript(std::string_view json, size_t batch_bytes) {
  JsonTranscriber transcriber;
  const auto documents = decode::DocumentReader::Make();
  documents->Start(transcriber, std::nullopt);
  const decode::PieceSink sink = [&](const decode::Piece& piece) { return documents->Take(piece); };
  Input input(SourceOf(json));
  size_t line = 1;
  JsonStream stream(sink, batch_bytes);
  const Result<> read = stream.Read(input, line);
  const Result<> stored = stream.Flush();
  const Result<>& first = stored ? read : stored;
  return transcriber.seen + (first ? "ok" : first.error().cause);
}

// Forty Leases, a line each, with `odd` after the twentieth.
std::string LeasesAround(const std::string& odd, const std::string& end = "]}") {
  std::string json = R"({"items":[)";
  for (int number = 1; number <= 40; ++number) {
    json +=
        R"({"kind":"Lease","apiVersion":"coordination.k8s.io/v1","spec":{},"metadata":{"name":"l)" +
        std::to_string(number) + "\"}}";
    json += number == 20 ? ",\n" + odd + ",\n" : number == 40 ? end : ",\n";
  }
  return json;
}

TEST(JsonStreamTest, WhereItIsCutMakesNoDifference) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  const std::string wrong_type =
      R"({"kind":"Lease","apiVersion":"coordination.k8s.io/v1","spec":{},)"
      R"("metadata":{"name":"odd","labels":3}})";
  const std::pair<std::string, std::string> cases[] = {
      {LeasesAround("{}"), "l40 list ok"},
      {LeasesAround(nested(decode::kDeepestNesting - 1)), "l40 list ok"},
      {LeasesAround('[' + std::string(decode::kMebibyte, ' ') + ']'), "l40 list ok"},
      // The fault of a field that is passed over is not the next object's.
      {LeasesAround(R"({"metadata":{"resourceVersion":[]}})"), "l40 list ok"},
      {LeasesAround(R"({"a":tru})"), "l20 line 21: the JSON is malformed"},
      {LeasesAround(wrong_type), "l20 line 21: in Lease 'odd', 'labels' should be an object"},
      {LeasesAround(wrong_type, ""), "l20 line 21: in Lease 'odd', 'labels' should be an object"},
      {LeasesAround("{}", ""), "l40 line 41: the JSON is cut off"},
  };
  for (const auto& [json, ending] : cases) {
    const std::string whole = JsonTranscript(json, kJsonBatchBytes);
    EXPECT_TRUE(whole.ends_with(ending)) << whole;
    for (const size_t batch_bytes : {1, 150, 700})
      EXPECT_EQ(JsonTranscript(json, batch_bytes), whole);
  }
}

}  // namespace
}  // namespace truestatus::dump

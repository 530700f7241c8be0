// Any bytes, as a file on the command line or in a folder: unpacking, encodings, layouts and
// decoding.
#include "dump/reader.h"
#include "require.h"
#include "support/source.h"

namespace truestatus::fuzz {

namespace {

// The real one would bring in the whole client.
class AnyCapture : public dump::CaptureReader {
 public:
  Result<> Take(std::string_view record) override {
    ended_ = record.find("\"end\"") != std::string_view::npos;
    return {};
  }
  bool ended() const override { return ended_; }

 private:
  bool ended_ = false;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  AnyCapture capture;
  dump::Reader reader(&capture);
  const bool given = size % 2 == 0;
  const Result<> read =
      reader.Read({"input", "/shop/pods.json", given}, dump::SourceOf(Bytes(data, size)));
  Require(read || !read.error().cause.empty());
  const Result<dump::Dump> dump = std::move(reader).Finish();
  Require(dump || !dump.error().cause.empty());
  return 0;
}

}  // namespace truestatus::fuzz

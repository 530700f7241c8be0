// Any bytes, as a file named on the command line: unpacking, encodings, layouts and decoding.
#include "dump/reader.h"
#include "require.h"
#include "support/source.h"

namespace truestatus::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  dump::Reader reader;
  const Result<> read =
      reader.Read({"input", "/shop/pods.json", true}, dump::SourceOf(Bytes(data, size)));
  Require(read || !read.error().cause.empty());
  const Result<dump::Dump> dump = std::move(reader).Finish();
  Require(dump || !dump.error().cause.empty());
  return 0;
}

}  // namespace truestatus::fuzz

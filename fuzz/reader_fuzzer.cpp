// Any bytes, as a file named on the command line: unpacking, encodings, layouts and decoding.
#include "dump/reader.h"
#include "require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace truestatus;
  dump::Reader reader;
  const Result<> read =
      reader.Read({"input", "/shop/pods.json", true}, dump::SourceOf(fuzz::Bytes(data, size)));
  fuzz::Require(read || !read.error().cause.empty());
  std::move(reader).Finish();
  return 0;
}

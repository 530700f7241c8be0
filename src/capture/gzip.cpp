#include "capture/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace truestatus::capture {

// If zlib cannot start, its first use fails.
Gzip::Gzip(Bytes sink) : sink_(std::move(sink)), stream_(std::make_unique<z_stream>()) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  constexpr int kUsualMemoryLevel = 8;
  deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kUsualMemoryLevel,
               Z_DEFAULT_STRATEGY);
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

Result<> Gzip::Feed(std::string_view bytes, bool last) {
  std::array<char, size_t{16} << 10U> buffer{};
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = bytes.size();
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_->avail_out = buffer.size();
    if (deflate(stream_.get(), last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR) {
      return Fail({ErrorCode::kIo, "cannot compress the capture", "zlib did not start"});
    }
    RETURN_IF_ERROR(sink_({buffer.data(), buffer.size() - stream_->avail_out}));
  } while (stream_->avail_out == 0);
  return {};
}

}  // namespace truestatus::capture

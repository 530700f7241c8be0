#include "capture/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

namespace truestatus::capture {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kUsualMemoryLevel = 8;
constexpr size_t kGzipBuffer = size_t{64} << 10U;

tl::unexpected<Error> BadGzip(std::string cause) {
  return Fail({.code = ErrorCode::kBadInput, .cause = std::move(cause)});
}

}  // namespace

bool StartsLikeGzip(std::string_view bytes) { return bytes.starts_with('\x1f'); }

// If zlib cannot start, its first use fails.
Gzip::Gzip(Direction direction, Bytes sink)
    : direction_(direction),
      sink_(std::move(sink)),
      stream_(std::make_unique<z_stream>()),
      buffer_(kGzipBuffer, '\0') {
  if (direction_ == Direction::kPack) {
    deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kUsualMemoryLevel,
                 Z_DEFAULT_STRATEGY);
  } else {
    inflateInit2(stream_.get(), kGzipWindow);
  }
}

Gzip::~Gzip() {
  direction_ == Direction::kPack ? deflateEnd(stream_.get()) : inflateEnd(stream_.get());
}

Result<> Gzip::Feed(std::string_view bytes) { return Run(bytes, Z_NO_FLUSH); }

Result<> Gzip::Finish() {
  if (direction_ == Direction::kPack) RETURN_IF_ERROR(Run("", Z_FINISH));
  return ended_ ? Result<>() : BadGzip("it is cut off");
}

Result<> Gzip::Run(std::string_view bytes, int flush) {
  z_stream& stream = *stream_;
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  for (bool full = true; full && !ended_; full = stream.avail_out == 0) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer_.data());
    stream.avail_out = buffer_.size();
    const int status =
        direction_ == Direction::kPack ? deflate(&stream, flush) : inflate(&stream, flush);
    ended_ = status == Z_STREAM_END;
    RETURN_IF_ERROR(sink_({buffer_.data(), buffer_.size() - stream.avail_out}));
    if (status != Z_OK && status != Z_BUF_ERROR && !ended_) {
      return BadGzip("its compressed data is damaged");
    }
  }
  return stream.avail_in == 0 ? Result<>() : BadGzip("other data follows its end");
}

}  // namespace truestatus::capture

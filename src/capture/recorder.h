#pragma once

#include <zlib.h>

#include "base/json_fwd.h"
#include "live/examine.h"

namespace truestatus::capture {

// Writes a capture as the examination goes, one record at a time.
class Recorder : public live::Journal {
 public:
  using Bytes = std::function<Result<>(std::string_view)>;

  Recorder(const live::Request& request, Bytes sink);
  Recorder(const Recorder&) = delete;
  ~Recorder() override { deflateEnd(&gzip_); }

  void Put(const model::Object& object, std::string_view json) override;
  void Erase(const model::ObjectKey& key) override;
  void Looked(Time now) override;

  // Fails if anything could not be written.
  Result<> Finish(const verify::Examination& examination);

 private:
  void Add(const Json& record, int flush = Z_NO_FLUSH);

  Bytes sink_;
  z_stream gzip_{};
  bool looked_ = false;
  Result<> outcome_;
};

}  // namespace truestatus::capture

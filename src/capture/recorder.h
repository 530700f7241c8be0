#pragma once

#include "base/json_fwd.h"
#include "capture/gzip.h"
#include "live/examine.h"

namespace truestatus::capture {

// Writes a capture as the examination goes, one record at a time.
class Recorder : public live::Journal {
 public:
  Recorder(const live::Request& request, Bytes sink);

  void Put(const model::Object& object, std::string_view json) override;
  void Erase(const model::ObjectKey& key) override;
  void Looked(Time now) override;

  // Fails if anything could not be written.
  Result<> Finish(const verify::Examination& examination);

 private:
  void Add(const Json& record);

  Gzip gzip_;
  bool looked_ = false;
  Result<> outcome_;
};

}  // namespace truestatus::capture

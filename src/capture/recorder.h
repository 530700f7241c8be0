#pragma once

#include <set>

#include "base/json_fwd.h"
#include "live/examine.h"

namespace truestatus::capture {

// Gives the lines of a capture to `sink` as the examination goes.
class Recorder : public live::Journal {
 public:
  using Bytes = std::function<Result<>(std::string_view)>;

  Recorder(const live::Request& request, Bytes sink);

  void Put(const model::Object& object, std::string_view json) override;
  void Erase(const model::ObjectKey& key) override;
  void Looked(Time now) override;

  // Fails if anything could not be written.
  Result<> Finish(const verify::Examination& examination);

 private:
  void Introduce(model::Kind kind);
  void Add(const Json& record);

  Bytes sink_;
  bool looked_ = false;
  std::set<model::Kind> introduced_;
  Result<> outcome_;
};

}  // namespace truestatus::capture

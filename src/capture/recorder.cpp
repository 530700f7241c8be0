#include "capture/recorder.h"

#include "base/json.h"
#include "capture/capture.h"
#include "capture/records.h"
#include "capture/strip.h"
#include "capture/whole_file.h"

namespace truestatus::capture {

Recorder::Recorder(const live::Request& request, Bytes sink) : sink_(std::move(sink)) {
  Add(HeadRecord(request));
}

void Recorder::Put(const model::Object& object, std::string_view json) {
  Introduce(model::KindOf(object));
  Result<Json> stripped = Strip(model::KindOf(object), json);
  if (stripped) {
    Add({{"type", looked_ ? "MODIFIED" : "ADDED"}, {"object", *std::move(stripped)}});
  } else if (outcome_) {
    outcome_ = Fail(stripped.error());
  }
}

void Recorder::Erase(const model::ObjectKey& key) {
  Add({{"type", "DELETED"}, {"object", KeyRecord(key)}});
}

void Recorder::Looked(Time now) {
  looked_ = true;
  Add({{"kind", "look"}, {"now", FormatTime(now)}});
}

Result<> Recorder::Finish(const verify::Examination& examination) {
  for (const model::Kind kind : model::AllKinds()) {
    if (!examination.cluster.coverage.entries(kind).empty()) Introduce(kind);
  }
  Add(EndRecord(examination));
  return outcome_;
}

void Recorder::Introduce(model::Kind kind) {
  if (kind->custom && introduced_.insert(kind).second) Add(DefinitionRecord(kind));
}

void Recorder::Add(const Json& record) {
  if (outcome_) outcome_ = sink_(DumpJson(record) + '\n');
}

Result<verify::Examination> Write(const kube::Client& client, live::Request request,
                                  const std::string& path) {
  WholeFile file(path);
  RETURN_IF_ERROR(file.Open());
  Recorder recorder(request, [&](std::string_view bytes) { return file.Append(bytes); });
  request.journal = &recorder;
  Result<verify::Examination> examination = live::Examine(client, request);
  RETURN_IF_ERROR(examination);
  RETURN_IF_ERROR(recorder.Finish(*examination));
  RETURN_IF_ERROR(file.Commit());
  return examination;
}

}  // namespace truestatus::capture

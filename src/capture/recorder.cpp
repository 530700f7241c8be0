#include "capture/recorder.h"

#include "base/json.h"
#include "capture/capture.h"
#include "capture/records.h"
#include "capture/strip.h"
#include "capture/whole_file.h"

namespace truestatus::capture {

Recorder::Recorder(const live::Request& request, Bytes sink) : sink_(std::move(sink)) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  constexpr int kUsualMemoryLevel = 8;
  if (deflateInit2(&gzip_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kUsualMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    outcome_ = Fail({ErrorCode::kIo, "cannot compress the capture", "zlib did not start"});
  }
  Add(HeadRecord(request));
}

void Recorder::Put(const model::Object& object, std::string_view json) {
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
  Add(EndRecord(examination), Z_FINISH);
  return outcome_;
}

void Recorder::Add(const Json& record, int flush) {
  std::string line = DumpJson(record) + '\n';
  gzip_.next_in = reinterpret_cast<Bytef*>(line.data());
  gzip_.avail_in = line.size();
  std::array<char, BUFSIZ> packed{};
  for (bool full = true; full && outcome_; full = gzip_.avail_out == 0) {
    gzip_.next_out = reinterpret_cast<Bytef*>(packed.data());
    gzip_.avail_out = packed.size();
    deflate(&gzip_, flush);
    outcome_ = sink_({packed.data(), packed.size() - gzip_.avail_out});
  }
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

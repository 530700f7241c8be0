#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "decode/documents.h"
#include "dump/dump.h"
#include "dump/origins.h"

namespace truestatus::dump {

// Puts what all the files hold together as one cluster, whatever their order.
class Assembly {
 public:
  // Returns false if it is a kubelet's copy of a pod, which says nothing of what the API lists.
  // A `second_copy` yields to one of the same version.
  bool Add(decode::FoundObject found, bool second_copy);
  void AddCustom(decode::FoundObject found);

  // One page of a paged list. The pages of one list share a resourceVersion.
  void AddPage(model::Kind kind, const decode::FoundList& page, const std::string& file);

  // The collector says that it was at work at this time.
  void NoteCaptureTime(std::optional<Time> time);
  // A time that is the capture's only if the objects bear it out to within `tolerance`.
  void SuggestCaptureTime(std::optional<Time> time, Seconds tolerance);
  void NoteServerVersion(std::string version);

  model::Coverage& coverage() { return dump_.cluster.coverage; }
  Origins& origins() { return origins_; }
  Result<Dump> Finish() &&;

 private:
  void AddKubeletCopy(model::Pod pod);
  void ForgetUnknownUids(model::Kind kind, model::Meta& meta);
  void AllowForRedaction(model::Kind kind, model::Meta& meta);

  Dump dump_;
  Origins origins_;
  size_t added_ = 0;
  model::ObjectKey last_key_;
  model::Symbol last_uid_;
  model::Symbol shared_uid_;  // It stands on objects of different names.
  std::unordered_map<model::ObjectKey, uint64_t> deleted_at_;  // The resourceVersion.
  std::unordered_map<model::ObjectKey, model::Pod> kubelet_copies_;
  // The file of an earlier page; empty once the last page has been seen.
  std::map<std::pair<model::Kind, std::string>, std::string> paged_lists_;
  std::set<std::string> without_uids_;       // Namespaces.
  std::map<Seconds, Time> suggested_times_;  // The earliest for each tolerance.
};

}  // namespace truestatus::dump

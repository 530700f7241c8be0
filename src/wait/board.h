#pragma once

#include <unordered_map>
#include <vector>

#include "wait/request.h"
#include "wait/vigil.h"

namespace truestatus::wait {

// Where each object of a request stands, and since when. It does no I/O and reads no clock.
class Board {
 public:
  struct Entry {
    Row row;
    explain::Standing own;                   // Before the findings had their say.
    Duration since{0};                       // Of `own`.
    Duration cause_since{0};                 // Of the row's state and code.
    std::optional<Duration> disputed_since;  // Some status under it is doubted.
  };

  explicit Board(const Request& request) : request_(request) {}

  // Each version that a watch brings, since some last for less than a look.
  void See(const model::Object& object);
  void See(const model::ObjectKey& key, std::string_view json);

  // `elapsed` is the time since the wait began.
  void Look(live::Engine& engine, const Scrutiny& scrutiny, Duration elapsed);

  const std::vector<Entry>& entries() const { return entries_; }
  std::vector<Row> rows() const;
  Duration last_change() const { return last_change_; }
  // What the latest look found worth judging, and which caches worth probing.
  bool wants_verdicts() const { return wants_verdicts_; }
  const live::Leads& leads() const { return leads_; }

 private:
  std::vector<model::ObjectKey> Subjects(const model::Cluster& cluster);
  explain::Standing StandingOf(explain::TreeBuilder& builder, const model::ObjectKey& key) const;
  explain::Standing ByGoals(explain::TreeBuilder& builder, const model::ObjectKey& key) const;
  explain::Standing Scrutinize(const Entry& entry, live::Engine& engine, const Scrutiny& scrutiny);

  const Request& request_;
  std::vector<Entry> entries_;
  Duration last_change_{0};
  bool wants_verdicts_ = false;
  live::Leads leads_;

  // What each object says to each goal.
  std::unordered_map<model::ObjectKey, std::vector<explain::Standing>> said_;
  // A Job may be deleted the moment it ends.
  std::unordered_map<model::ObjectKey, model::Object> ended_;
  // For --for=delete: those of the first look. Another object of the same name is not waited for.
  std::optional<std::vector<model::ObjectKey>> doomed_;
  std::unordered_map<model::ObjectKey, model::Symbol> first_uids_;
};

}  // namespace truestatus::wait

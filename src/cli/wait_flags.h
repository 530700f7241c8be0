#pragma once

#include <string>
#include <vector>

#include "cli/examine_flags.h"
#include "wait/request.h"

namespace truestatus::cli {

struct WaitFlags {
  ExamineFlags examine;
  std::vector<std::string> goals;
  std::string field_selector;
  bool all = false;
  Duration timeout = Seconds{300};
  Duration hold{0};
  bool fail_fast = true;
  bool logs = true;
  std::string format;

  void AddTo(Command& command);

  // The request but for its targets, and what names those. It may read standard input.
  Result<std::pair<wait::Request, std::vector<NamedObject>>> Read() const;

  Result<> AddLiveTargets(std::span<const NamedObject> objects, const kube::Client& client,
                          wait::Request& request) const;
  Result<> AddDumpedTargets(std::span<const NamedObject> objects, const model::Cluster& cluster,
                            wait::Request& request) const;
};

}  // namespace truestatus::cli

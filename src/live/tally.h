#pragma once

#include <map>
#include <span>
#include <vector>

#include "verify/report.h"

namespace truestatus::live {

// Counts the units that have no findings. Nearly all are alike, so each kind of outcome is stored
// once, and a unit keeps only a handle.
class Tally {
  struct Outcome {
    verify::Verdict verdict = verify::Verdict::kOk;
    int ignored = 0;
    std::vector<model::Gap> gaps;

    auto operator<=>(const Outcome&) const = default;
  };
  using Counts = std::map<std::vector<Outcome>, size_t>;

 public:
  using Handle = Counts::iterator;

  Handle Add(std::span<const verify::Judgement> unit);
  void Remove(Handle unit);
  void AddTo(verify::ReportBuilder& builder) const;

 private:
  Counts counts_;
};

}  // namespace truestatus::live

#pragma once

#include <string_view>
#include <vector>

#include "verify/context.h"

namespace truestatus::verify {

// What the input shows of a disagreement's age.
struct Dating {
  model::Stamp since;  // The newest time among the things that make it one.
  // False if something undated (a deletion, a new label, a scaling) may have come after `since`.
  bool dated = true;
  Seconds allowance{0};        // What Kubernetes needs for this by design, on top of the grace.
  bool contradiction = false;  // No delay can explain it, so it gets no grace.
  // Kubernetes may mend it this much later, which is longer than a check waits. It is suspect until
  // then.
  Seconds resync{0};
  // Something that we cannot see may explain it, so it is never more than suspect.
  bool unproven = false;
  Seconds longest_settling = Seconds::max();  // Where it is suspect before the grace is over.
};

// The judging of one unit. Rules say what they compared, lacked and found; Close() gives verdicts.
class Inquiry {
 public:
  explicit Inquiry(const Context& context) : context_(context) {}

  const Context& context() const { return context_; }
  const model::Cluster& cluster() const { return context_.cluster; }
  Time now() const { return context_.options.now; }
  status::Facts facts(status::View view = status::View::kReported) const {
    return context_.FactsAt(now(), view);
  }
  model::Stamp LastWrite(const model::Meta& meta) const { return context_.LastWrite(meta); }

  // What follows is about this object, which is ok unless something says otherwise.
  void Begin(model::Kind kind, const model::Meta& meta);
  const ObjectRef& subject() const { return result_.objects.back().object; }

  // Takes back the one Begin, unless something was reported.
  void DropIfSound() {
    if (findings_.empty()) result_.objects.clear();
  }

  // Records a comparison for `explain`.
  void Compared(const Field& field);
  bool keeps_compared() const { return context_.options.keep_derivations; }

  // Part of the object is unchecked for want of this kind.
  void Lacks(model::Kind kind);
  // Part of it is unchecked for another reason.
  void Note(model::Gap gap);
  void CannotTell(model::Gap gap);
  void CannotTellWithout(model::Kind kind);
  model::Extent CoverageOf(model::Kind kind) const;

  // `finding` needs neither its object, verdict or since, nor whom it affects along the edges.
  void Report(Finding finding, Dating dating);
  void WakeAt(model::Stamp time);
  // For a disagreement that is excused. An excuse comes and goes with heartbeats and clocks, and
  // is too rare to be worth an exact timer.
  void WakeSoon() { WakeAt(now() + Seconds{1}); }

  UnitResult Close(const model::ObjectKey& unit, Sightings* sightings) &&;

 private:
  struct Pending {
    size_t judgement = 0;
    Dating dating;
  };

  void Decide(Finding& finding, Dating dating, std::optional<Time> seen_since,
              const Sightings* sightings);
  bool IsIgnored(const Finding& finding, const model::ObjectKey& unit) const;

  const Context& context_;
  UnitResult result_;
  std::vector<Finding> findings_;
  std::vector<Pending> pending_;  // One for each of findings_.
};

}  // namespace truestatus::verify

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/tree.h"
#include "wait/goal.h"

namespace truestatus::wait {

// It is in no registry, so nothing can list, watch or get one.
inline constexpr model::KindInfo kSecretInfo{
    .name = "Secret", .api_version = "v1", .plural = "secrets", .judged = false};
inline constexpr model::Kind kSecret{kSecretInfo};

struct Request {
  // With no name, all of the kind that the selectors pick. With no namespace, in any.
  std::vector<model::ObjectKey> targets;
  std::optional<model::Selector> selector;
  std::string field_selector;  // Only with targets of one kind.
  std::vector<Goal> goals;     // Without any, each object is to be done.
  Duration timeout = Seconds{300};
  Duration hold{0};
  Seconds grace{30};
  bool fail_fast = true;

  bool Has(Goal::Type type) const;
  // Whether what is below an object bears on the answer.
  bool NeedsFacts() const;
};

struct Row {
  model::ObjectKey key;  // It has no name if it stands for a kind of which none was found.
  explain::Standing standing;
  Duration at{0};  // When it came to its state, from the start of the wait.
};

struct Outcome {
  std::vector<Row> rows;
  Duration took{0};
  bool timed_out = false;
  bool hold_unmet = false;  // All are done, but have not been for long enough.

  explain::State state() const;
};

// The objects that the targets stand for now, each once and in their order. A named one is among
// them even if it does not exist. A target whose kind could not be read stands for itself.
std::vector<model::ObjectKey> Pick(const Request& request, const model::Cluster& cluster);

// That is never a success.
Row NoMatch(const Request& request);

explain::Standing NotRead();

// Answers once, from a dump. With no targets, for all of it that is in `ns`, or in any namespace.
Outcome Answer(Request request, const explain::Subject& subject, const std::string& ns);

}  // namespace truestatus::wait

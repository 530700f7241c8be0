#include "rollout/status.h"

#include <algorithm>
#include <ostream>

#include "base/text.h"
#include "rollout/follow.h"

namespace truestatus::rollout {
namespace {

// The next target would fare no better.
bool EndsAll(const Error& error) {
  return error.code == ErrorCode::kUnreachable || error.code == ErrorCode::kUnauthorized;
}

// Our hints go first, so that the last line is the one that kubectl would end with.
void WriteErrors(std::ostream& err, std::span<const Error> errors) {
  std::vector<const Error*> stock;
  for (const Error& error : errors) {
    if (!error.cause.empty()) {
      err << Describe(error);
      continue;
    }
    if (std::ranges::any_of(stock, [&](const Error* seen) { return seen->what == error.what; })) {
      continue;
    }
    if (!error.next_step.empty()) err << "hint: " << Printable(error.next_step) << '\n';
    stock.push_back(&error);
  }
  for (const Error* error : stock) {
    // kubectl gives its prefix only to an error that stands alone.
    const bool prefixed = errors.size() == 1 && !IsFromServer(*error);
    err << (prefixed ? "error: " : "") << Printable(error->what) << '\n';
  }
}

Result<> FollowOne(const kube::Client& client, const Found& found, const model::ObjectKey& key,
                   const Policy& policy, const Console& console) {
  if (!found.no_rollout.empty()) return Fail({.code = ErrorCode::kUsage, .what = found.no_rollout});
  const Result<model::Object> workload = ReadWorkload(client, key);
  RETURN_IF_ERROR(workload);
  return Follow(client, {&*workload, 1}, policy, console).front();
}

}  // namespace

bool FollowAll(const kube::Client& client, std::span<const Target> targets,
               const std::string& selector, const Policy& policy, const Console& console) {
  std::vector<Error> errors;
  const auto given_up = [&] { return !errors.empty() && EndsAll(errors.back()); };
  bool found_any = false;
  for (const Target& target : targets) {
    if (given_up()) break;
    const Result<Found> found = FindObjects(client, target, selector);
    if (!found) {
      errors.push_back(found.error());
      continue;
    }
    for (const std::string& name : found->names) {
      if (given_up()) break;
      found_any = true;
      const model::ObjectKey key{found->kind, model::Symbol(target.ns), model::Symbol(name)};
      const Result<> followed = FollowOne(client, *found, key, policy, console);
      if (!followed) errors.push_back(followed.error());
    }
  }
  if (!found_any && errors.empty() && !targets.empty()) {
    console.err << "No resources found in " << Printable(targets.front().ns) << " namespace.\n";
  }
  WriteErrors(console.err, errors);
  return errors.empty();
}

}  // namespace truestatus::rollout

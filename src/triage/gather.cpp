#include "triage/gather.h"

#include <array>
#include <tuple>

#include "kinds/service/uses.h"
#include "live/discovery.h"
#include "live/reader.h"

namespace truestatus::triage {
namespace {

// From a namespace to an APIService, its Service, that one's pods, their claims and their classes.
constexpr int kMostRounds = 6;

Result<> ListInto(live::Reader& reader, model::Kind kind, const std::string& ns) {
  model::Coverage& coverage = reader.cluster().coverage;
  const std::string where = kind->namespaced ? ns : "";
  if (coverage.Of(kind, where) == model::Extent::kProven) return {};
  Result<> listed = reader.List({kind, where});
  if (listed) {
    coverage.Listed(kind, where, model::Extent::kProven);
  } else {
    const std::optional<std::string> reason = live::GapReason(listed.error());
    coverage.Failed(kind, where, reason.value_or("failed"), reason ? "" : listed.error().cause);
  }
  return listed;
}

}  // namespace

Summary SummarizeLive(const kube::Client& client, verify::Examination& examination,
                      const verify::Scope& scope) {
  live::Reader reader(client, examination.cluster);
  std::vector<model::Gap> unread;
  if (scope.targets.empty()) {
    std::vector<model::Kind> users =
        scope.ns.empty() ? kinds::WebhookKinds() : std::vector<model::Kind>();
    users.push_back(kinds::IngressKind());
    for (const model::Kind kind : users) {
      if (!ListInto(reader, kind, scope.ns))
        unread.push_back(examination.cluster.coverage.GapIn(kind, scope.ns));
    }
    const std::array ns{model::ObjectKey{model::Namespace::kKind, {}, model::Symbol(scope.ns)}};
    if (!scope.ns.empty()) std::ignore = reader.Get(ns);
  }
  live::Discovery discovery(client);
  std::set<Lack> tried;
  Summary summary = Summarize(examination, scope);
  for (int round = 0; round < kMostRounds; ++round) {
    const size_t before = tried.size();
    for (const Lack& lack : summary.lacks) {
      if (!tried.insert(lack).second || lack.type == "secrets" || lack.type == "configmaps")
        continue;
      const std::optional<model::Kind> known = model::KindSpelled(lack.type);
      const Result<model::Kind> kind =
          known ? Result<model::Kind>(*known) : discovery.KindSpelled(lack.type);
      if (kind) std::ignore = ListInto(reader, *kind, lack.ns);
    }
    if (tried.size() == before) break;
    summary = Summarize(examination, scope);
  }
  summary.gaps.insert(summary.gaps.end(), unread.begin(), unread.end());
  return summary;
}

}  // namespace truestatus::triage

#include <fmt/core.h>

#include <algorithm>

#include "explain/warnings.h"
#include "kinds/api_service.h"
#include "kinds/describe.h"
#include "model/selector_syntax.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kNamespaceDeletionStalled = "namespace-deletion-stalled";
// Two of its controller's resyncs. Many deletions at once queue for minutes.
constexpr Seconds kLongestDeletion{600};

void ReadNamespace(const Value& object, model::Namespace& ns) {
  ns.phase = object["status"]["phase"].Name();
  ns.conditions = decode::ReadConditions(object["status"]["conditions"], ns.meta);
  for (const char* part : {"spec", "metadata"}) {
    object[part]["finalizers"].ForEach(
        [&](const Value& name) { ns.finalizers.push_back(name.Name()); });
  }
  const Value annotations = object["metadata"]["annotations"];
  ns.on_openshift = static_cast<bool>(annotations[model::kOpenShiftUidRange]);
  for (const std::string_view key : model::kNodeSelectorAnnotations) {
    if (ns.node_selector || !annotations[key]) continue;
    // The controller takes a selector that it cannot parse for no limit.
    ns.node_selector = model::ParseSelector(annotations[key].Text()).value_or(model::Selector());
  }
}

bool IsControllersFinalizer(const model::Symbol& name) { return name == "kubernetes"; }

std::vector<const APIService*> UnavailableAPIs(const model::Cluster& cluster) {
  std::vector<const APIService*> apis = cluster.All<APIService>();
  std::erase_if(apis, [](const APIService* api) { return api->available.holds(); });
  SortByName(apis);
  return apis;
}

void JudgeNamespace(const model::Namespace& ns, Inquiry& inquiry) {
  if (ns.phase.empty())
    return inquiry.CannotTell({"Namespace", "", "partial", "one has no status"});
  const model::Cluster& cluster = inquiry.cluster();
  if (!ns.meta.deleting() || std::ranges::none_of(ns.finalizers, IsControllersFinalizer) ||
      std::ranges::any_of(ns.conditions, &model::Condition::holds) ||
      !cluster.In<model::Pod>(ns.meta.name).empty() || !UnavailableAPIs(cluster).empty() ||
      inquiry.context().minor.value_or(16) < 16) {
    return;
  }
  const model::Stamp due = std::max(ns.meta.deleted, ns.meta.touched).After(kLongestDeletion);
  if (due > inquiry.now()) return inquiry.WakeAt(due);
  if (!inquiry.facts().ListsAll(model::Pod::kKind, ns.meta.name)) {
    return inquiry.CannotTell(cluster.coverage.GapIn(model::Pod::kKind, ns.meta.name.view()));
  }
  inquiry.Report(
      {.rule = kNamespaceDeletionStalled,
       .summary = fmt::format("was deleted {} ago, and nothing says what holds it",
                              explain::AgeOf(ns.meta.deleted, inquiry.now())),
       .fields = {{"spec.finalizers[kubernetes]", "present", {}}},
       .blame = {"namespace-controller"},
       .evidence =
           {"none of its conditions is True, and it has no pod; other kinds in it were not listed"},
       .advice = "Any annotation on it has its controller try again. Leave its finalizer: without "
                 "it, whatever is left in the namespace is never cleaned up."},
      {.since = ns.meta.deleted, .unproven = true});
}

TreeNode ExplainNamespace(TreeBuilder& builder, const model::Namespace& ns) {
  TreeNode branch = builder.Start(model::KeyOf(ns));
  branch.reported = ns.phase.str();
  TreeBuilder::Settle(branch, "stalled");
  if (!ns.meta.deleting()) return branch;
  branch.notes = {
      fmt::format("it was deleted {} ago", explain::AgeOf(ns.meta.deleted, builder.facts().now))};
  for (const model::Condition& condition : ns.conditions) {
    if (condition.holds()) explain::NoteCondition(branch, condition);
  }
  for (const model::Symbol& finalizer : ns.finalizers) {
    if (IsControllersFinalizer(finalizer)) continue;
    branch.notes.push_back(
        fmt::format("it waits for whoever put the finalizer {} on it", finalizer.view()));
  }
  if (std::ranges::none_of(ns.finalizers, IsControllersFinalizer)) return branch;
  for (const APIService* api : UnavailableAPIs(builder.cluster())) {
    branch.children.push_back(
        {.label = model::KeyOf(*api).str(),
         .reported = "unavailable",
         .notes = {WhyUnavailable(*api),
                   "no namespace can be deleted until it is available, or is deleted itself"}});
  }
  std::vector<status::Share> left;
  for (const model::Pod* pod : builder.cluster().In<model::Pod>(ns.meta.name))
    left.push_back({pod});
  explain::AddPods(builder, branch, left);
  return branch;
}

std::vector<model::ObjectKey> PodsLeftIn(const model::Cluster& cluster,
                                         const model::ObjectKey& key) {
  const model::Meta* ns = cluster.FindMeta(key);
  if (ns == nullptr || !ns->deleting()) return {};
  return KeysOfAll(cluster.In<model::Pod>(key.name));
}

std::vector<model::ObjectKey> NamespaceIfEnding(const model::Cluster& cluster,
                                                const model::ObjectKey& pod) {
  const auto* ns = cluster.Find<model::Namespace>({}, pod.ns);
  if (ns == nullptr || !ns->meta.deleting()) return {};
  return {model::KeyOf(*ns)};
}

}  // namespace

model::Descriptor DescribeNamespace() {
  return Describe<model::Namespace>(
      {.read = ReadNamespace,
       .captured = R"({
  "spec": {"finalizers": 1}, "status": {"phase": 1, "conditions": "conditions"}})",
       .shape = Shape{.marks = {"spec.finalizers"}}},
      {.edges = Edges{{Relation::kAll, APIService::kKind, Role::kFact, false},
                      {.relation = Relation::kOwnLookup,
                       .to = model::Pod::kKind,
                       .role = Role::kFact,
                       .cached = false,
                       .down = PodsLeftIn,
                       .up = NamespaceIfEnding}},
       .rules = Rules{{kNamespaceDeletionStalled,
                       "A deleted namespace stays, and nothing says what holds it", kNoNudgeHelps}},
       .judge = JudgeNamespace,
       .explain = ExplainNamespace,
       .standing = kOnceItExists,
       .nudges = NoNudges,
       .effect = kNoEffect});
}

}  // namespace truestatus::kinds

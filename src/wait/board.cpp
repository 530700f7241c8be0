#include "wait/board.h"

#include <algorithm>

#include "base/json.h"
#include "explain/tree_builder.h"
#include "kinds/job/job.h"
#include "report/words.h"
#include "verify/chain.h"

namespace truestatus::wait {
namespace {

// An object that stands still for this long is looked at more closely.
constexpr Duration kStandstill = 2 * kHonestLag;

bool IsDisputed(explain::TreeBuilder& builder, const model::ObjectKey& key) {
  bool disputed = false;
  explain::Walk(explain::BuildTree(builder, key), [&](const explain::TreeNode& branch) {
    disputed = disputed || branch.verdict() > verify::Verdict::kUnknown;
  });
  return disputed;
}

explain::Standing StaleCacheFound(const model::StaleCache& cache) {
  return {explain::State::kFailed, "stale-cache", report::StaleCacheText(cache),
          "a controller that reads through it is blind; restart that API server"};
}

}  // namespace

void Board::See(const model::Object& object) {
  const auto* job = object.As<kinds::Job>();
  if (job == nullptr) return;
  ended_.erase(model::KeyOf(object));
  if (kinds::FinalCondition(*job) != nullptr) ended_.emplace(model::KeyOf(object), object);
}

void Board::See(const model::ObjectKey& key, std::string_view json) {
  const Json object = ParseJson(json).value_or(Json());
  std::vector<explain::Standing>& said = said_[key];
  said.resize(request_.goals.size(), {explain::State::kWaiting});
  for (size_t at = 0; at < said.size(); ++at) {
    const Goal& goal = request_.goals[at];
    // As with kubectl, a value need only pass by. Conditions must hold all at once.
    const bool kept = goal.type == Goal::kJsonPath && said[at].state == explain::State::kDone &&
                      request_.hold == Duration{0};
    if (goal.reads_json() && !kept) said[at] = ByItsWord(goal, object);
  }
}

std::vector<model::ObjectKey> Board::Subjects(const model::Cluster& cluster) {
  if (doomed_) return *doomed_;
  std::vector<model::ObjectKey> keys = Pick(request_, cluster);
  if (request_.Has(Goal::kDelete)) {
    for (const model::ObjectKey& key : keys) {
      if (const model::Meta* meta = cluster.FindMeta(key)) first_uids_.emplace(key, meta->uid);
    }
    // A kind that could not be read may yet be.
    if (std::ranges::none_of(keys, [](const auto& key) { return key.name.empty(); }))
      doomed_ = keys;
    return keys;
  }
  const auto named = [&](const model::ObjectKey& key) {
    return std::ranges::count(request_.targets, key.name, &model::ObjectKey::name) > 0;
  };
  for (const Entry& entry : entries_) {
    const model::ObjectKey& key = entry.row.key;
    if (ended_.contains(key) && cluster.FindMeta(key) == nullptr && !named(key))
      keys.push_back(key);
  }
  // A selector also picks the pods that a rollout has just replaced.
  std::erase_if(keys, [&](const model::ObjectKey& key) {
    const model::Meta* meta = cluster.FindMeta(key);
    return meta != nullptr && meta->deleting() && !ended_.contains(key) && !named(key);
  });
  return keys;
}

explain::Standing Board::ByGoals(explain::TreeBuilder& builder, const model::ObjectKey& key) const {
  explain::Standing worst{explain::State::kDone, "exists", "it exists"};
  for (size_t at = 0; at < request_.goals.size(); ++at) {
    if (!request_.goals[at].reads_json()) continue;
    const auto said = said_.find(key);
    if (said == said_.end()) return {explain::State::kWaiting, "not-met", "it has not been read"};
    explain::Standing one = ByTheFacts(request_.goals[at], said->second[at], builder, key);
    if (one.state >= worst.state) worst = std::move(one);
  }
  return worst;
}

explain::Standing Board::StandingOf(explain::TreeBuilder& builder,
                                    const model::ObjectKey& key) const {
  if (key.kind == kSecret) return NotRead();
  const model::Meta* meta = builder.cluster().FindMeta(key);
  const bool known =
      meta != nullptr || builder.facts().Lists(key.kind, key.ns) ||
      builder.cluster().coverage.GapIn(key.kind, key.ns.view()).reason == "not-served";
  if (request_.Has(Goal::kDelete) && known) {
    const auto first = first_uids_.find(key);
    if (meta == nullptr || (first != first_uids_.end() && first->second != meta->uid)) {
      return first == first_uids_.end()
                 ? explain::Standing{explain::State::kDone, "not-found", "it does not exist"}
                 : explain::Standing{explain::State::kDone, "deleted", "it is gone"};
    }
    return meta->deleting()
               ? explain::Standing{explain::State::kWaiting, "deleting", "it is being deleted"}
               : explain::Standing{explain::State::kWaiting, "exists", "it exists"};
  }
  if (const auto ended = ended_.find(key); meta == nullptr && ended != ended_.end()) {
    model::Cluster last;
    last.Put(ended->second);
    explain::TreeBuilder alone({last, {.now = builder.facts().now}, {}}, /*fold=*/true);
    return StandingOf(alone, key);
  }
  if (meta != nullptr && !request_.goals.empty()) return ByGoals(builder, key);
  explain::Standing standing = explain::StandingOf(builder, key);
  // Its CRD may be on its way.
  if (standing.code == "not-served") standing.state = explain::State::kWaiting;
  // Helm leaves the namespace out of a manifest, so a forgotten -n is the likeliest cause.
  if (standing.code == "not-found" && !key.ns.empty())
    standing.summary += " in namespace " + key.ns.str();
  // An API server that is starting refuses everyone.
  if (meta == nullptr && standing.state == explain::State::kUnknown) standing.patience = Seconds{1};
  return standing;
}

explain::Standing Board::Scrutinize(const Entry& entry, live::Engine& engine,
                                    const Scrutiny& scrutiny) {
  const model::ObjectKey& key = entry.row.key;
  const bool unobserved = entry.own.code == explain::kUnobserved;

  if (unobserved) {
    leads_.AddListed(key);
    for (const model::StaleCache& cache : scrutiny.evidence.proofs) {
      if (cache.kind == key.kind && cache.staleness != model::Staleness::kLagging) {
        return StaleCacheFound(cache);
      }
    }
  }
  if (!scrutiny.report || scrutiny.report->findings.empty()) return entry.own;
  const std::vector<model::ObjectKey> below = verify::FactsBehind(engine.cluster(), key);
  for (const verify::Finding& finding : scrutiny.report->findings) {
    const model::ObjectKey& object = finding.object.key;
    if (object.ns != key.ns || std::ranges::count(below, object) == 0) continue;
    live::Leads leads;
    leads.AddStatus(object);
    leads_.AddStatus(object);
    const bool stuck_pod = entry.own.code == Name(explain::Why::kStuckNotReady);
    if (finding.verdict == verify::Verdict::kWrong && !engine.Confirming(object) &&
        scrutiny.Answers(leads) && Blocks(finding, stuck_pod)) {
      return {explain::State::kFailed,
              std::string(finding.cause ? Name(finding.cause->kind) : finding.rule),
              WhyBlocked(finding), finding.cause ? finding.cause->remedy : finding.advice};
    }
  }
  return entry.own;
}

void Board::Look(live::Engine& engine, const Scrutiny& scrutiny, Duration elapsed) {
  const model::Cluster& cluster = engine.cluster();
  const verify::Options options{
      .now = engine.informer().Now(), .grace = request_.grace, .watched = true};
  explain::TreeBuilder builder({cluster, options, engine.verdicts().sightings()}, /*fold=*/true);
  std::vector<Row> rows;
  for (const model::ObjectKey& key : Subjects(cluster))
    rows.push_back({key, StandingOf(builder, key)});
  if (rows.empty() && !request_.Has(Goal::kDelete)) rows.push_back(NoMatch(request_));

  std::unordered_map<model::ObjectKey, Entry> before;
  for (Entry& entry : std::exchange(entries_, {})) before.emplace(entry.row.key, std::move(entry));
  const bool health = request_.NeedsFacts();
  leads_ = {};
  for (auto& [key, own, at] : rows) {
    const auto [old, added] =
        before.try_emplace(key, Entry{.row = {key, own, elapsed}, .cause_since = elapsed});
    Entry& entry = entries_.emplace_back(std::move(old->second));
    if (added || own.state != entry.own.state || own.summary != entry.own.summary ||
        own.status_behind != entry.own.status_behind) {
      entry.since = last_change_ = elapsed;
      entry.disputed_since.reset();
    }
    entry.own = own;
    if (health && own.state == explain::State::kWaiting && elapsed - entry.since >= kStandstill &&
        cluster.FindMeta(key) != nullptr) {
      const bool disputed = wants_verdicts_ || IsDisputed(builder, key);
      entry.disputed_since =
          disputed ? entry.disputed_since.value_or(elapsed) : std::optional<Duration>();
      wants_verdicts_ =
          wants_verdicts_ || elapsed - entry.disputed_since.value_or(elapsed) >= kHonestLag;
      own = Scrutinize(entry, engine, scrutiny);
    }
    if (own.state != entry.row.standing.state) entry.row.at = entry.cause_since = elapsed;
    if (own.code != entry.row.standing.code) entry.cause_since = elapsed;
    entry.row.standing = std::move(own);
  }
}

std::vector<Row> Board::rows() const {
  std::vector<Row> rows;
  for (const Entry& entry : entries_) rows.push_back(entry.row);
  return rows;
}

}  // namespace truestatus::wait

#include "live/cache_view.h"

#include "base/text.h"
#include "live/resources.h"
#include "model/cluster.h"

namespace truestatus::live {
namespace {

// From then on a list with no version comes from the cache, once that has caught up.
constexpr int kConsistentCacheMinor = 31;
// From then on a list at an exact version does too.
constexpr int kSnapshotCacheMinor = 34;
// A working feed answers within 100 ms. For a dead one the server would wait 3 s.
constexpr Duration kProgressTimeout{1500};

}  // namespace

CacheView::CacheView(const ApiServer& server, kube::Resource resource, const std::string& ns)
    : address_(server.address),
      client_(server.client.value()),
      minor_(model::MinorVersion(server.version).value_or(kSnapshotCacheMinor)),
      resource_(std::move(resource)),
      ns_(resource_.namespaced ? ns : "") {}

CacheView::CacheView(const kube::Client& client, const model::ObjectKey& key)
    : CacheView(
          {AddressIn(client.config().server.url).value_or("the kubeconfig's address"), client},
          kube::ResourceOf(key.kind), key.ns.str()) {}

Result<uint64_t> CacheView::ListCache(const Sink& sink) {
  return List({.ns = ns_, .resource_version = "0"}, sink);
}

Result<uint64_t> CacheView::ListLatest(bool from_etcd, const Sink& sink) {
  // What an expired list gave so far only adds to what is looked at more closely.
  kube::ListOptions options{.ns = ns_, .start_over = [] {}};
  if (from_etcd && minor_ >= kConsistentCacheMinor && CanListEtcd()) {
    const Result<uint64_t> latest = List(ListOfNothing(), [](const auto&, const auto&) {});
    RETURN_IF_ERROR(latest);
    options.resource_version = std::to_string(*latest);
    options.resource_version_match = "Exact";
  }
  return List(options, sink);
}

bool CacheView::CanListEtcd() const { return minor_ < kSnapshotCacheMinor; }

Result<Copy> CacheView::GetFromEtcd(const model::ObjectKey& key) {
  const auto json = kube::GetJson(client_, resource_, key, /*metadata_only=*/true);
  RETURN_IF_ERROR(json);
  if (!*json) return Copy();
  return Decode(**json).map([](const model::Meta& meta) { return Copy(RevisionOf(meta)); });
}

Result<CacheView::Cached> CacheView::GetFromCache(const model::ObjectKey& key) {
  Copy copy;
  const Result<uint64_t> reached =
      List({.ns = key.ns.str(),
            .field_selector = kube::NameSelector(key.name.view()),
            .resource_version = "0"},
           [&](const model::ObjectKey& listed, const Revision& revision) {
             if (listed.name == key.name) copy = revision;
           });
  RETURN_IF_ERROR(reached);
  return Cached{copy, *reached};
}

void CacheView::AskForProgress() const {
  if (minor_ < kConsistentCacheMinor) return;
  const kube::ListOptions nothing = ListOfNothing();
  std::ignore = client_.Exchange({.path = resource_.Path(nothing.ns),
                                  .query = {{"fieldSelector", nothing.field_selector}},
                                  .accept = kube::MetadataOnly("PartialObjectMetadataList"),
                                  .timeout = kProgressTimeout});
}

// Every release sends a list of one name at an exact version to etcd.
std::optional<model::StaleCache> CacheView::FindRestore(std::optional<uint64_t> version) {
  kube::ListOptions nothing = ListOfNothing();
  nothing.resource_version = "0";
  if (!version) version = List(nothing, [](const auto&, const auto&) {}).value_or(0);
  if (*version == 0) return std::nullopt;
  const Result<kube::Response> reply =
      client_.Exchange({.path = resource_.Path(nothing.ns),
                        .query = {{"fieldSelector", nothing.field_selector},
                                  {"resourceVersion", std::to_string(*version)},
                                  {"resourceVersionMatch", "Exact"}},
                        .accept = kube::MetadataOnly("PartialObjectMetadataList"),
                        .retry = false});
  const std::optional<uint64_t> reached =
      reply && !reply->ok() ? EtcdVersionInRefusal(reply->body) : std::nullopt;
  if (!reached || *reached >= *version) return std::nullopt;
  return ProofOf(model::Staleness::kAhead, {}, *reached == 0 ? Copy() : Revision{*reached},
                 Revision{*version});
}

std::optional<model::StaleCache> CacheView::FindUndoneWrite(const model::ObjectKey& key,
                                                            const Copy& stored, uint64_t brought) {
  // It may have been created after the backup, or have been deleted just now.
  if (!stored) return FindRestore();
  if (stored->version >= brought) return std::nullopt;
  return ProofOf(model::Staleness::kAhead, key, stored, Revision{brought});
}

model::StaleCache CacheView::ProofOf(model::Staleness staleness, const model::ObjectKey& key,
                                     const Copy& stored, const Copy& cached) const {
  const auto text = [](const Copy& copy) { return copy ? std::to_string(copy->version) : ""; };
  const std::string witness = key.ns.empty() ? key.name.str() : key.ns.str() + "/" + key.name.str();
  return {.server = address_,
          .resource = resource_.Name(),
          .staleness = staleness,
          .witness = IsSecret(resource_) && !witness.empty() ? "(name withheld)" : witness,
          .true_version = text(stored),
          .cached_version = text(cached),
          .kind = KindServedAt(resource_)};
}

Result<uint64_t> CacheView::List(kube::ListOptions options, const Sink& sink) {
  options.metadata_only = true;
  const Result<std::string> version =
      kube::ListJson(client_, resource_, options, [&](std::string_view json) {
        return Decode(json).map([&](const model::Meta& meta) {
          sink({.ns = meta.ns, .name = meta.name}, RevisionOf(meta));
        });
      });
  RETURN_IF_ERROR(version);
  return static_cast<uint64_t>(ParseInteger(*version).value_or(0));
}

// One name in one namespace is a single key to etcd, and no scan.
kube::ListOptions CacheView::ListOfNothing() const {
  return {.ns = resource_.namespaced && ns_.empty() ? "default" : ns_,
          .field_selector = kube::NameSelector("truestatus-cache-probe")};
}

Result<model::Meta> CacheView::Decode(std::string_view json) {
  // Metadata is the same in every kind, and a Lease has little else.
  return decoder_.Object(json, model::Lease::kKind).map([](model::Object&& object) {
    return std::move(model::MetaOf(object));
  });
}

}  // namespace truestatus::live

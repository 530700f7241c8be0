#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/task.h"
#include "base/text.h"
#include "kube/connection.h"
#include "model/selector_syntax.h"
#include "support/fake_clock.h"
#include "support/manifests.h"

namespace truestatus {
inline namespace fixtures {

inline constexpr const char* kServerA = "192.0.2.1:6443";  // The kubeconfig's.
inline constexpr const char* kServerB = "192.0.2.2:6443";

// An etcd and two API servers in memory, with watch caches that can go wrong. As on Kubernetes
// 1.34, a GET reads etcd, while lists and watches read the cache. No controller runs.
class ControlPlane {
 public:
  // One server's watch cache of one resource.
  struct Cache {
    bool frozen = false;  // It takes nothing in until it thaws.
    bool lossy = false;   // It loses the writes that are made meanwhile.
    Duration lag{0};

    uint64_t version = 0;
    size_t fed = 0;  // How far into etcd's log.
    std::map<std::string, Json> objects;
    std::vector<std::pair<uint64_t, Json>> events;
  };

  ControlPlane() {
    Put(Manifest("Namespace", "shop", ""));
    Put(NodeManifest("node-1"));
    Json slice = Manifest("EndpointSlice", "kubernetes", "default");
    slice.update(Json::parse(R"({"addressType": "IPv4", "ports": [{"port": 6443}], "endpoints":
                     [{"addresses": ["192.0.2.1"]}, {"addresses": ["192.0.2.2"]}]})"));
    Put(slice);
  }

  kube::Client Client() {
    return *kube::Client::Create({.server = {.url = std::string("https://") + kServerA}},
                                 std::bind_front(&ControlPlane::Answer, this), clock);
  }

  Time Now() const { return kNow + std::chrono::floor<Seconds>(clock.elapsed()); }

  void Put(Json object) {
    object["metadata"]["resourceVersion"] = std::to_string(++revision_);
    log_.push_back({revision_, clock.Now(), ResourceOf(object), std::move(object)});
    etcd_[log_.back().resource][IdOf(log_.back().object)] = log_.back().object;
  }

  void Delete(Json object) {
    Put(std::move(object));
    log_.back().deleted = true;
    etcd_[log_.back().resource].erase(IdOf(log_.back().object));
  }

  // Takes etcd back to that revision. The caches keep what they have.
  void Restore(uint64_t revision) {
    for (const Write& write : log_) {
      for (const char* server : {kServerA, kServerB}) CacheOf(server, write.resource).frozen = true;
    }
    etcd_.clear();
    for (const Write& write : log_) {
      if (write.revision <= revision) etcd_[write.resource][IdOf(write.object)] = write.object;
    }
    revision_ = revision;
  }

  // Brought up to date first, so that a fault begins or ends now.
  Cache& CacheOf(const std::string& server, const std::string& resource) {
    Cache& cache = caches_[{server, resource}];
    for (; !cache.frozen && cache.fed < log_.size(); ++cache.fed) {
      const Write& write = log_[cache.fed];
      if (write.at + cache.lag > clock.Now()) break;
      cache.version = write.revision;
      if (write.resource != resource || cache.lossy) continue;
      cache.objects[IdOf(write.object)] = write.object;
      if (write.deleted) cache.objects.erase(IdOf(write.object));
      cache.events.emplace_back(
          write.revision,
          Json{{"type", write.deleted ? "DELETED" : "MODIFIED"}, {"object", write.object}});
    }
    return cache;
  }

  void After(Duration time, std::function<void()> act) {
    actors_.emplace_back(clock).Start([this, time, act](const std::stop_token& stop) {
      if (clock.Sleep(time, stop)) act();
    });
  }

  // Renews a Lease now and then every `period`, by a clock that is `behind`, until `silent` has it.
  void Renew(const Json& lease, Seconds period, Seconds behind = {}) {
    const auto renew = [this, lease, behind] {
      Json renewed = lease;
      renewed["spec"]["renewTime"] = FormatTime(Now() - behind);
      if (!silent.contains(StringAt(lease, {"metadata", "name"}))) Put(renewed);
    };
    renew();
    actors_.emplace_back(clock).Start([this, period, renew](const std::stop_token& stop) {
      while (clock.Sleep(period, stop)) renew();
    });
  }

  // Healthy workloads in the namespace shop that nobody asks about, each on its own node.
  void AddCrowd(int count) {
    for (int n = 0; n < count; ++n) {
      const std::string name = "crowd-" + std::to_string(n);
      Json lease = NodeLeaseManifest(name);
      lease["spec"]["renewTime"] = FormatTime(Now());
      Put(lease);
      Put(NodeManifest(name));
      for (const std::string kind : {"ReplicaSet", "StatefulSet"}) {
        const Json workload = WorkloadManifest(kind, name + "-" + Lowercase(kind));
        Json pod = PodManifest(workload);
        pod["spec"]["nodeName"] = name;
        Put(workload);
        Put(pod);
        Put(WarningManifest(pod, "Unhealthy", "Readiness probe failed"));
      }
    }
  }

  uint64_t revision() const { return revision_; }
  size_t Asked(std::string_view request) const { return std::ranges::count(requests, request); }

  FakeClock clock;
  std::set<std::string> down;         // Servers.
  std::set<std::string> forbidden;    // "list pods", "watch pods", "patch replicasets"
  std::set<std::string> silent;       // Leases.
  std::vector<std::string> requests;  // "list pods", "get pods/web-1", "create events"
  size_t objects_sent = 0;            // By lists and watches.
  std::function<void()> before_patch = [] {};
  std::function<void()> after_patch = [] {};

 private:
  struct Write {
    uint64_t revision = 0;
    Instant at;
    std::string resource;
    Json object;
    bool deleted = false;
  };

  struct Call {
    std::string server, verb, resource, ns, name;
    std::map<std::string, std::string> query;
  };

  static std::string ResourceOf(const Json& object) {
    const std::string kind = Lowercase(StringAt(object, {"kind"}));
    return kind == "endpoints" ? kind : kind + "s";
  }

  static std::string IdOf(const Json& object) {
    return StringAt(object, {"metadata", "namespace"}) + "/" +
           StringAt(object, {"metadata", "name"});
  }

  static Call CallOf(const kube::Transfer& transfer) {
    const kube::Request& request = transfer.request;
    Call call{.server = transfer.address.empty() ? kServerA : transfer.address,
              .query = {request.query.begin(), request.query.end()}};
    std::vector<std::string_view> parts = Split(request.path, '/');
    size_t at = parts[1] == "api" ? 3 : parts[1] == "apis" ? 4 : 1;
    if (parts[at] == "namespaces" && parts.size() > at + 2) {
      call.ns = parts[at + 1];
      at += 2;
    }
    call.resource = parts[at];
    if (parts.size() > at + 1) call.name = parts[at + 1];
    call.verb = call.query.contains("watch") ? "watch" : call.name.empty() ? "list" : "get";
    if (request.method != "GET") call.verb = request.method == "POST" ? "create" : "patch";
    return call;
  }

  static bool Picks(Call& call, const Json& object) {
    const Json& meta = object["metadata"];
    for (const std::string_view term : Split(call.query["fieldSelector"], ',')) {
      const std::vector<std::string_view> field = Split(term, '=');
      if (field.size() != 2) continue;
      if ((field[0] == "metadata.name" && field[1] != StringAt(meta, {"name"})) ||
          (field[0] == "involvedObject.uid" &&
           field[1] != StringAt(object, {"involvedObject", "uid"}))) {
        return false;
      }
    }
    if (!call.ns.empty() && StringAt(meta, {"namespace"}) != call.ns) return false;
    if (call.query["labelSelector"].empty()) return true;
    const auto texts = meta.value("labels", std::map<std::string, std::string>());
    std::vector<model::Label> labels(texts.begin(), texts.end());
    return model::ParseSelector(call.query["labelSelector"]).value().Matches(model::Labels(labels));
  }

  static kube::Response Status(int code, const std::string& message) {
    return {code, DumpJson({{"kind", "Status"}, {"code", code}, {"message", message}})};
  }

  kube::Outcome Answer(const kube::Transfer& transfer, const std::stop_token& stop) {
    Call call = CallOf(transfer);
    std::unique_lock lock(mutex_);
    if (stop.stop_requested()) return {.mishap = kube::Mishap::kCancelled};
    if (down.contains(call.server)) return {.mishap = kube::Mishap::kCannotConnect};
    const std::string asked = call.verb + " " + call.resource;
    requests.push_back(call.name.empty() ? asked : asked + "/" + call.name);
    transfer.on_date(Now());
    if (forbidden.contains(asked)) return {.response = Status(403, "forbidden")};
    if (call.verb == "watch") return Watch(call, transfer.sink, lock, stop);
    kube::Response response = Reply(call, transfer.request.body);
    lock.unlock();
    return response.ok() ? Deliver(transfer.sink, response.body)
                         : kube::Outcome{.response = response};
  }

  static kube::Outcome Deliver(const kube::ByteSink& sink, const std::string& body) {
    const Result<> taken = sink(body);
    if (!taken) return {.mishap = kube::Mishap::kSinkFailed, .sink_error = taken.error()};
    return {.response = {200}, .delivered = true};
  }

  kube::Response Reply(Call& call, const std::string& body) {
    if (call.resource == "version") return {200, R"({"gitVersion": "v1.34.3"})"};
    if (call.verb == "create") return {201, body};
    if (call.verb == "list") return List(call);
    if (call.verb == "patch") before_patch();
    const auto found = etcd_[call.resource].find(call.ns + "/" + call.name);
    if (found == etcd_[call.resource].end()) return Status(404, "not found");
    Json object = found->second;
    if (call.verb == "patch") {
      const Json patch = Json::parse(body);
      if (patch["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"]) {
        return Status(409, "the object has been modified");
      }
      object.merge_patch(patch);
      Put(object);
      after_patch();
    }
    return {200, DumpJson(object)};
  }

  kube::Response List(Call& call) {
    const std::string& version = call.query["resourceVersion"];
    if (ParseInteger(version).value_or(0) > static_cast<int64_t>(revision_)) {
      return Status(504, "Too large resource version: " + version +
                             ", current: " + std::to_string(revision_));
    }
    const Cache& cache = CacheOf(call.server, call.resource);
    // A server that cannot wait for its cache to reach etcd's revision lists etcd.
    const bool cached = version == "0" || cache.version >= revision_;
    Json items = Json::array();
    for (const auto& [id, object] : cached ? cache.objects : etcd_[call.resource]) {
      if (Picks(call, object)) items.push_back(object);
    }
    objects_sent += items.size();
    const Json meta = {{"resourceVersion", std::to_string(cached ? cache.version : revision_)}};
    return {200, DumpJson({{"metadata", meta}, {"items", items}})};
  }

  kube::Outcome Watch(Call& call, const kube::ByteSink& sink, std::unique_lock<std::mutex>& lock,
                      const std::stop_token& stop) {
    const auto& events = CacheOf(call.server, call.resource).events;
    const Instant end = clock.Now() + Seconds(*ParseInteger(call.query["timeoutSeconds"]));
    const auto after =
        static_cast<uint64_t>(ParseInteger(call.query["resourceVersion"]).value_or(0));
    std::condition_variable_any unused;
    for (size_t sent = 0;; ++sent) {
      const bool woken = clock.Wait(unused, lock, -clock.Since(end), stop, [&] {
        return down.contains(call.server) ||
               sent < CacheOf(call.server, call.resource).events.size();
      });
      if (stop.stop_requested()) return {.mishap = kube::Mishap::kCancelled};
      if (down.contains(call.server)) return {.mishap = kube::Mishap::kBroken};
      if (!woken) return {.response = {200}};
      if (events[sent].first <= after || !Picks(call, events[sent].second["object"])) continue;
      ++objects_sent;
      const std::string line = DumpJson(events[sent].second) + "\n";
      lock.unlock();
      if (kube::Outcome outcome = Deliver(sink, line); !outcome.delivered) return outcome;
      lock.lock();
    }
  }

  std::mutex mutex_;  // For the threads that share one look's requests.
  uint64_t revision_ = 0;
  std::vector<Write> log_;
  std::map<std::string, std::map<std::string, Json>> etcd_;
  std::map<std::pair<std::string, std::string>, Cache> caches_;
  std::deque<Task<>> actors_;
};

}  // namespace fixtures
}  // namespace truestatus

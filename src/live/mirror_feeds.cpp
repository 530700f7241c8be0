#include "live/mirror_feeds.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "kube/resource.h"
#include "live/reader.h"
#include "live/servers.h"

namespace truestatus::live {
namespace {

constexpr Seconds kPulseEvery{2};
constexpr Seconds kPulseTimeout{4};

// One in which we may read pods, if we may anywhere.
std::string PulseNamespace(std::span<const kube::Collection> collections) {
  const auto pods = std::ranges::find(collections, model::Pod::kKind, &kube::Collection::kind);
  return pods == collections.end() || pods->ns.empty() ? "default" : pods->ns;
}

// The reply's body, or nothing for a refusal that is a sign of life too.
Result<std::string> AskForSignOfLife(const kube::Client& client, kube::Request request) {
  request.timeout = kPulseTimeout;
  request.retry = false;
  Result<kube::Response> reply = client.Exchange(request);
  RETURN_IF_ERROR(reply);
  if (reply->ok()) return std::move(reply->body);
  const Error refusal = client.Refusal(request, *reply);
  // To start every watch anew would only add to an overloaded server's load.
  if (GapReason(refusal) || reply->status == 429) return "";
  return Fail(refusal);
}

Result<news::Pulse> AskForPulse(const kube::Client& client, const std::string& ns) {
  const Result<std::string> reply =
      AskForSignOfLife(client, {.path = "/version", .action = "reach the API server"});
  RETURN_IF_ERROR(reply);
  // Only etcd can say that there is no such pod.
  RETURN_IF_ERROR(AskForSignOfLife(
      client, {.path = kube::ResourceOf(model::Pod::kKind).Path(ns, "truestatus-pulse"),
               .action = "read from etcd through the API server"}));
  const Result<Time> now = client.Now();
  RETURN_IF_ERROR(now);
  const Json version = ParseJson(*reply).value_or(Json());
  return news::Pulse{*now, StringAt(version, {"gitVersion"})};
}

Error MissedChange(const Missed& missed) {
  const model::ObjectKey& key = missed.key;
  return {ErrorCode::kExpired, fmt::format("the watch of {} has missed a change", key.kind->plural),
          fmt::format("a fresh read of {}{}{} differs from what it brought", key.str(),
                      key.ns.empty() ? "" : " in ", key.ns.view())};
}

}  // namespace

MirrorFeeds::MirrorFeeds(const kube::Client& client, std::span<const kube::Collection> collections,
                         std::vector<std::string> apiservers, NewsQueue& queue, OnMishap on_mishap)
    : configured_{client.config().server.url, client},
      apiservers_(std::move(apiservers)),
      pulse_ns_(PulseNamespace(collections)),
      queue_(queue),
      on_mishap_(std::move(on_mishap)),
      current_(configured_) {
  for (const kube::Collection& collection : collections) {
    feeds_.emplace_back(feeds_.size(), collection, queue_, on_mishap_).Start(client);
  }
  pulse_thread_ = std::jthread([this](const std::stop_token& stop) { TakePulses(stop); });
}

MirrorFeeds::~MirrorFeeds() {
  pulse_thread_ = {};
  for (MirrorFeed& feed : feeds_) feed.AskToStop();
}

MirrorFeeds::Link MirrorFeeds::link() const {
  const std::lock_guard lock(servers_mutex_);
  return {current_.client, left_.get_token()};
}

void MirrorFeeds::FindServers(const std::stop_token& stop) {
  const Result<ApiServers> servers = FindApiServers(link().client.Cancellable(stop), apiservers_);
  if (!servers) return;
  std::vector<Server> found;
  for (const ApiServer& server : servers->all) {
    if (server.client && !server.front_door) found.push_back({server.address, *server.client});
  }
  const std::lock_guard lock(servers_mutex_);
  if (!found.empty()) found_ = std::move(found);
}

void MirrorFeeds::Leave(const Link& from, const Error& why, const std::stop_token& stop) {
  for (const Server& server : Alternatives()) {
    if (!AskForPulse(server.client.Cancellable(stop), pulse_ns_)) continue;
    if (!from.left.stop_requested()) Restart(server, why, {}, stop);
    return;
  }
}

void MirrorFeeds::CatchUp(std::span<const Missed> missed, const std::stop_token& stop) {
  const Missed& witness = missed.front();
  const Error why = MissedChange(witness);
  on_mishap_(Mishap::kBehind, witness.key.kind, why);

  std::vector<Server> servers = Alternatives();
  servers.push_back(Current());
  const auto has_it_right = [&](const Server& server) {
    const kube::Client client = server.client.Cancellable(stop);
    if (!AskForPulse(client, pulse_ns_)) return false;
    const Result<Version> cached = ReadVersion(client, witness.key, "0");
    return cached && (witness.truth ? *cached >= witness.truth : !*cached);
  };
  Restart(*std::find_if(servers.begin(), servers.end() - 1, has_it_right), why, missed, stop);
}

void MirrorFeeds::TakePulses(const std::stop_token& stop) {
  std::optional<Link> silent;
  std::string version;
  while (!stop.stop_requested()) {
    const Link asked = link();
    Result<news::Pulse> pulse = AskForPulse(asked.client.Cancellable(stop), pulse_ns_);
    if (stop.stop_requested()) return;
    if (pulse) {
      // A refusal names no version, and some rules depend on it.
      if (!pulse->server_version.empty()) version = pulse->server_version;
      pulse->server_version = version;
      // The server is back, but the connections of its watches may not be.
      if (silent && !silent->left.stop_requested()) {
        Restart(Current(), {ErrorCode::kUnreachable, "resuming the watches"}, {}, stop);
      }
      queue_.Push({0, std::move(*pulse)}, stop);
    } else {
      silent = asked;
      on_mishap_(Mishap::kFailed, std::nullopt, pulse.error());
      queue_.Push({0, news::NoPulse{pulse.error()}}, stop);
      Leave(asked, pulse.error(), stop);
      if (asked.left.stop_requested()) continue;
    }
    Clock::Real().Sleep(kPulseEvery, stop);
  }
}

MirrorFeeds::Server MirrorFeeds::Current() const {
  const std::lock_guard lock(servers_mutex_);
  return current_;
}

std::vector<MirrorFeeds::Server> MirrorFeeds::Alternatives() const {
  const std::lock_guard lock(servers_mutex_);
  std::vector<Server> servers{configured_};
  for (const Server& server : found_) {
    if (!configured_.address.ends_with("//" + server.address)) servers.push_back(server);
  }
  std::erase_if(servers, [&](const Server& server) { return server.address == current_.address; });
  return servers;
}

void MirrorFeeds::Restart(const Server& server, const Error& why, std::span<const Missed> missed,
                          const std::stop_token& stop) {
  const std::lock_guard feeds_lock(feeds_mutex_);
  if (stop.stop_requested()) return;
  std::unique_lock lock(servers_mutex_);
  const bool moves = server.address != current_.address;
  current_ = server;
  std::stop_source left = std::exchange(left_, {});
  lock.unlock();
  left.request_stop();
  if (moves) {
    on_mishap_(Mishap::kMoved, std::nullopt,
               {why.code, "moved to the API server " + server.address, why.what});
  }

  for (size_t position = 0; position < feeds_.size(); ++position) {
    std::vector<model::ObjectKey> witnesses;
    for (const Missed& one : missed) {
      if (one.feed == position && one.readable) witnesses.push_back(one.key);
    }
    const bool behind = std::ranges::count(missed, position, &Missed::feed) > 0;
    if (!moves && !missed.empty() && !behind) continue;
    feeds_[position].Stop(why, stop);
    if (behind) feeds_[position].Relist(std::move(witnesses));
    feeds_[position].Start(server.client);
  }
}

}  // namespace truestatus::live

#include "live/uplink.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "live/cache_view.h"
#include "live/reader.h"

namespace truestatus::live {
namespace {

constexpr Seconds kPulseEvery{2};
constexpr Seconds kPulseTimeout{4};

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

// Returns the server's version, unless that is refused.
Result<std::string> AskForPulse(const kube::Client& client, const std::string& ns) {
  const Result<std::string> reply =
      AskForSignOfLife(client, {.path = "/version", .action = "reach the API server"});
  RETURN_IF_ERROR(reply);
  // Only etcd can say that there is no such pod.
  RETURN_IF_ERROR(AskForSignOfLife(
      client, {.path = kube::ResourceOf(model::Pod::kKind).Path(ns, "truestatus-pulse"),
               .action = "read from etcd through the API server"}));
  return StringAt(ParseJson(*reply).value_or(Json()), {"gitVersion"});
}

}  // namespace

Uplink::Uplink(const kube::Client& client, std::string pulse_ns, DeltaQueue& queue,
               const OnWatchError& on_error, Pulse pulse)
    : configured_{client.config().server.url, client},
      pulse_ns_(std::move(pulse_ns)),
      queue_(queue),
      on_error_([this, &on_error](WatchError what, auto kind, const Error& error) {
        if (what == WatchError::kFailed) doubted_ = true;
        on_error(what, kind, error);
      }),
      when_(pulse),
      current_(configured_),
      pulse_(client.clock()) {
  pulse_.Start([this](const std::stop_token& stop) { TakePulses(stop); });
}

Uplink::~Uplink() {
  pulse_.Cancel();
  for (auto& [source, reflector] : reflectors_) reflector.RequestStop();
}

void Uplink::Reflect(size_t source, kube::Collection collection) {
  WithReflectors([&] {
    reflectors_
        .try_emplace(source, client().clock(), source, std::move(collection), queue_, on_error_)
        .first->second.Start(client());
  });
}

void Uplink::Drop(size_t source) {
  WithReflectors([&] { reflectors_.erase(source); });
}

kube::Client Uplink::client() const {
  const std::scoped_lock lock(mutex_);
  return current_.client.Cancellable(left_.get_token());
}

void Uplink::FindServers(std::span<const std::string> urls, const std::stop_token& stop) {
  const Result<ApiServers> servers = FindApiServers(client().Cancellable(stop), urls);
  if (!servers) return;
  std::vector<Server> found;
  for (const ApiServer& server : servers->all) {
    if (server.client && !server.front_door) found.push_back({server.address, *server.client});
  }
  const std::scoped_lock lock(mutex_);
  if (!found.empty()) found_ = std::move(found);
}

void Uplink::Leave(const kube::Client& from, const Error& why, const std::stop_token& stop) {
  const std::vector<Server> servers = Servers();
  const auto other = std::find_if(servers.begin(), servers.end() - 1, [&](const Server& server) {
    return AskForPulse(server.client.Cancellable(stop), pulse_ns_).has_value();
  });
  if (other != servers.end() - 1 && !from.stop().stop_requested()) Restart(*other, why);
}

void Uplink::CatchUp(std::span<const Missed> missed, const std::stop_token& stop) {
  const model::ObjectKey& key = missed.front().key;
  const Copy& truth = missed.front().reads.after;
  const Error why{ErrorCode::kExpired,
                  fmt::format("the watch of {} has missed a change", key.kind->plural),
                  fmt::format("a fresh read of {}{}{} differs from what it brought", key.str(),
                              key.ns.empty() ? "" : " in ", key.ns.view())};
  on_error_(WatchError::kBehind, key.kind, why);
  const auto has_it_right = [&](const Server& server) {
    const kube::Client other = server.client.Cancellable(stop);
    if (!AskForPulse(other, pulse_ns_)) return false;
    const auto cached = CacheView(other, key).GetFromCache(key);
    return cached && !IsBehind({cached->copy, truth, cached->copy, truth});
  };
  const std::vector<Server> servers = Servers();
  Restart(*std::find_if(servers.begin(), servers.end() - 1, has_it_right), why, missed);
}

void Uplink::TakePulses(const std::stop_token& stop) {
  std::optional<kube::Client> silent;
  while (!stop.stop_requested()) {
    const kube::Client link = client();
    const kube::Client asked = link.Cancellable(stop);
    const Result<std::string> version = AskForPulse(asked, pulse_ns_);
    const Result<Time> date = version.and_then([&](const auto&) { return asked.Now(); });
    if (stop.stop_requested()) return;
    // The server is back, but the connections of its watches may not be.
    if (date && silent && !silent->stop().stop_requested()) {
      Restart(Servers().back(), {ErrorCode::kUnreachable, "resuming the watches"});
    }
    queue_.Update([&](Health& health) {
      health.pulse = date.map([&](Time heard) { health.dates.Heard(heard, link.clock().Now()); });
      // A refusal names no version, and some rules depend on it.
      if (version && !version->empty()) health.server_version = *version;
    });
    if (!date) {
      silent = link;
      on_error_(WatchError::kFailed, std::nullopt, date.error());
      Leave(link, date.error(), stop);
      if (link.stop().stop_requested()) continue;
    }
    while (link.clock().Sleep(kPulseEvery, stop) && when_ == Pulse::kOnDoubt &&
           !doubted_.exchange(false)) {
    }
  }
}

std::vector<Uplink::Server> Uplink::Servers() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Server> servers{configured_};
  for (const Server& server : found_) {
    if (!configured_.address.ends_with("//" + server.address)) servers.push_back(server);
  }
  std::erase_if(servers, [&](const Server& server) { return server.address == current_.address; });
  servers.push_back(current_);
  return servers;
}

void Uplink::Restart(const Server& server, const Error& why, std::span<const Missed> missed) {
  WithReflectors([&] {
    std::unique_lock lock(mutex_);
    const bool moves = std::exchange(current_, server).address != server.address;
    std::stop_source left = std::exchange(left_, {});
    lock.unlock();
    left.request_stop();
    if (moves) {
      on_error_(WatchError::kMoved, std::nullopt,
                {why.code, "moved to the API server " + server.address, why.what});
    }
    for (auto& [source, reflector] : reflectors_) {
      std::vector<model::ObjectKey> witnesses;
      for (const Missed& one : missed) {
        if (one.source == source && one.readable) witnesses.push_back(one.key);
      }
      const bool behind = std::ranges::count(missed, source, &Missed::source) > 0;
      if (!moves && !missed.empty() && !behind) continue;
      kube::Watch& watch = reflector.Stop(why);
      if (behind) watch.Relist(std::move(witnesses));
      reflector.Start(server.client);
    }
  });
}

void Uplink::WithReflectors(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  configured_.client.clock().Wait(freed_, lock, Clock::kForEver, {}, [&] { return !busy_; });
  busy_ = true;
  lock.unlock();
  work();
  lock.lock();
  busy_ = false;
  freed_.notify_one();
}

}  // namespace truestatus::live

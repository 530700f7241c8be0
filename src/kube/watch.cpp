#include "kube/watch.h"

#include <algorithm>
#include <utility>

#include "kube/retry.h"

namespace truestatus::kube {
namespace {

constexpr Seconds kWatchIdleMargin{10};
constexpr Seconds kShortestWatch{1};

bool RejectsTheVersion(int status) {
  return status != 401 && status != 403 && status != 404 && status != 429;
}

}  // namespace

Watch::Watch(Collection collection)
    : collection_(std::move(collection)), reader_(collection_.kind, collection_.keeps_json) {}

Result<> Watch::Step(const Client& client, const DeltaSink& sink) {
  retry_after_ = {};
  if (state_ == State::kSuspended) return AskToWatch(client);
  return state_ == State::kListing ? ListAll(client, sink) : Follow(client, sink);
}

void Watch::Relist(std::vector<model::ObjectKey> witnesses) {
  witnesses_ = std::move(witnesses);
  state_ = State::kListing;
}

Result<> Watch::AskToWatch(const Client& client) {
  bool answered = false;
  const Result<> asked = client.Stream(WatchRequest(Seconds(1)), [&](std::string_view) -> Result<> {
    answered = true;
    return Fail({ErrorCode::kCancelled});
  });
  if (!answered) RETURN_IF_ERROR(asked);
  state_ = State::kListing;
  return {};
}

Result<> Watch::ListAll(const Client& client, const DeltaSink& sink) {
  sink({Delta::kListBegan});
  ListOptions options = collection_.AsList();
  options.start_over = [&] { sink({Delta::kListBegan}); };
  const auto take = [&](model::Object object, std::string_view json) {
    sink({Delta::kListed, std::move(object), {}, std::string(collection_.keeps_json ? json : "")});
  };
  Result<std::string> version =
      List(client, collection_.kind, options, [&](model::Object object, std::string_view json) {
        if (std::ranges::count(witnesses_, model::KeyOf(object)) == 0)
          take(std::move(object), json);
      });
  RETURN_IF_ERROR(version);
  for (const model::ObjectKey& key : witnesses_) RETURN_IF_ERROR(Get(client, key, take));
  sink({Delta::kListEnded});
  reader_.Begin(std::move(*version));
  state_ = State::kWatching;
  return {};
}

Result<> Watch::Follow(const Client& client, const DeltaSink& sink) {
  sink({Delta::kWatchBegan});
  Request request = WatchRequest(collection_.watch_length);
  request.query.emplace_back("resourceVersion", reader_.version());
  reader_.Begin(reader_.version());
  const Instant began = client.clock().Now();
  bool heard = false;
  const Result<Response> reply = client.Exchange(request, [&](std::string_view bytes) {
    heard = true;
    return reader_.Feed(bytes, sink);
  });
  const std::optional<int> status = reply && !reply->ok() ? reply->status : reader_.error_status();
  if (status && RejectsTheVersion(*status)) state_ = State::kListing;
  RETURN_IF_ERROR(reply);
  if (!reply->ok()) {
    retry_after_ = std::min(reply->retry_after.value_or(Seconds{0}), Holds::kLongest);
    return Fail(client.Refusal(request, *reply));
  }
  if (heard || client.clock().Since(began) >= kShortestWatch) return {};
  state_ = State::kListing;
  return Fail({ErrorCode::kServer, "cannot " + request.action, "it ended at once, with no event",
               "check whether a proxy in front of the API server lets watches through"});
}

Request Watch::WatchRequest(Seconds length) const {
  const Resource resource = ResourceOf(collection_.kind);
  ListOptions options = collection_.AsList();
  options.page_size = 0;
  Request request = ListRequest(resource, options);
  request.query.insert(request.query.begin(), {{"watch", "true"},
                                               {"allowWatchBookmarks", "true"},
                                               {"timeoutSeconds", std::to_string(length.count())}});
  if (resource.IsMetadataOnly()) request.accept = MetadataOnly("PartialObjectMetadata");
  request.action = "watch " + resource.Name() +
                   (collection_.ns.empty() ? "" : " in namespace " + collection_.ns);
  request.idle_timeout = length + kWatchIdleMargin;
  request.retry = false;  // The caller must know that it is not watching.
  return request;
}

}  // namespace truestatus::kube

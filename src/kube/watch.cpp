#include "kube/watch.h"

#include <utility>

#include "kube/read.h"
#include "kube/resource.h"

namespace truestatus::kube {
namespace {

// The server is asked to end a watch after this long, so one that stays silent for longer is dead.
constexpr Seconds kWatchLength{55};
constexpr Seconds kWatchIdleMargin{10};

}  // namespace

Watch::Watch(Collection collection)
    : collection_(std::move(collection)), reader_(collection_.kind) {}

Result<> Watch::Step(const Client& client, WatchSink& sink) {
  switch (state_) {
    case State::kSuspended:
      return AskToWatch(client);
    case State::kListing:
      return ListAll(client, sink);
    case State::kWatching:
      break;
  }
  return Follow(client, sink);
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

Result<> Watch::ListAll(const Client& client, WatchSink& sink) {
  sink.ListBegan();
  const ListOptions options{.ns = collection_.ns,
                            .label_selector = collection_.label_selector,
                            .field_selector = collection_.field_selector,
                            .start_over = [&] { sink.ListBegan(); }};
  Result<std::string> version = List(client, collection_.kind, options,
                                     [&](model::Object object) { sink.Listed(std::move(object)); });
  RETURN_IF_ERROR(version);
  RETURN_IF_ERROR(sink.ListEnded());
  reader_.Begin(std::move(*version));
  state_ = State::kWatching;
  return {};
}

Result<> Watch::Follow(const Client& client, WatchSink& sink) {
  Request request = WatchRequest(kWatchLength);
  request.query.emplace_back("resourceVersion", reader_.version());
  reader_.Begin(reader_.version());
  Result<> ended =
      client.Stream(request, [&](std::string_view bytes) { return reader_.Feed(bytes, sink); });
  if (!ended && ended.error().code == ErrorCode::kExpired) state_ = State::kListing;
  return ended;
}

Request Watch::WatchRequest(Seconds length) const {
  const Resource resource = ResourceOf(collection_.kind);
  Request request{
      .path = resource.Path(collection_.ns),
      .query = {{"watch", "true"},
                {"allowWatchBookmarks", "true"},
                {"timeoutSeconds", std::to_string(length.count())}},
      .action = "watch " + resource.Name() +
                (collection_.ns.empty() ? "" : " in namespace " + collection_.ns),
      .idle_timeout = length + kWatchIdleMargin,
      .retry = false,  // The caller must know that it is not watching.
  };
  if (!collection_.label_selector.empty()) {
    request.query.emplace_back("labelSelector", collection_.label_selector);
  }
  if (!collection_.field_selector.empty()) {
    request.query.emplace_back("fieldSelector", collection_.field_selector);
  }
  return request;
}

}  // namespace truestatus::kube

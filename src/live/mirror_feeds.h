#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "live/mirror_compare.h"
#include "live/mirror_feed.h"

namespace truestatus::live {

// A Mirror's feeds, and the choice of the API server that they read through. It asks that server
// for a pulse every few seconds, since a stopped one, or one whose etcd has stopped, leaves its
// watches open and silent. For any thread.
class MirrorFeeds {
 public:
  struct Link {
    kube::Client client;
    std::stop_token left;  // Stopped when the feeds are started anew, or end.
  };

  MirrorFeeds(const kube::Client& client, std::span<const kube::Collection> collections,
              std::vector<std::string> apiservers, NewsQueue& queue, OnMishap on_mishap);
  ~MirrorFeeds();

  Link link() const;
  // Learns which servers there are, while there is one to ask.
  void FindServers(const std::stop_token& stop);
  // Moves to another server, if one answers. Does nothing if `from` has been left already.
  void Leave(const Link& from, const Error& why, const std::stop_token& stop);
  // Lists those feeds again, through a server whose cache has the object right if there is one.
  void CatchUp(std::span<const Missed> missed, const std::stop_token& stop);

 private:
  struct Server {
    std::string address;
    kube::Client client;
  };

  void TakePulses(const std::stop_token& stop);
  Server Current() const;
  // Every server but the one in use, the configured one first.
  std::vector<Server> Alternatives() const;
  void Restart(const Server& server, const Error& why, std::span<const Missed> missed,
               const std::stop_token& stop);

  const Server configured_;
  const std::vector<std::string> apiservers_;
  const std::string pulse_ns_;
  NewsQueue& queue_;
  const OnMishap on_mishap_;

  mutable std::mutex servers_mutex_;
  Server current_;
  std::stop_source left_;
  std::vector<Server> found_;

  std::mutex feeds_mutex_;  // Taken before the other.
  std::deque<MirrorFeed> feeds_;
  std::jthread pulse_thread_;
};

}  // namespace truestatus::live

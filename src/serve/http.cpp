#include "serve/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <new>

#include "base/text.h"

namespace truestatus::serve {
namespace {

std::string Unescaped(const std::string& text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  if (!plain) throw std::bad_alloc();
  return {plain.get(), static_cast<size_t>(size)};
}

// What stands before the first `mark`, and what after it.
std::pair<std::string, std::string> CutAt(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return {std::string(text.substr(0, at)),
          std::string(at == std::string_view::npos ? "" : text.substr(at + 1))};
}

}  // namespace

Request RequestFor(std::string_view target) {
  auto [path, query] = CutAt(target, '?');
  std::ranges::replace(query, '+', ' ');
  Request request{.path = Unescaped(path)};
  for (const std::string_view parameter : Split(query, '&')) {
    const auto [name, value] = CutAt(parameter, '=');
    if (!name.empty()) request.query.emplace(Unescaped(name), Unescaped(value));
  }
  return request;
}

Response Route(const Routes& routes, const Request& request, Log& log) try {
  const Handler* longest = nullptr;
  for (const auto& [route, handler] : routes) {
    if (route == request.path || (route.ends_with('/') && request.path.starts_with(route))) {
      longest = &handler;
    }
  }
  return longest != nullptr ? (*longest)(request) : Reply(404, "not found\n");
} catch (const std::exception& failure) {
  log.Warn("a request failed", {{"path", request.path}, {"error", failure.what()}});
  return Reply(500, "internal error; see the server's log\n");
}

}  // namespace truestatus::serve

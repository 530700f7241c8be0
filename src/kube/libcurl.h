#pragma once

#include <curl/curl.h>

#include <stdexcept>

namespace truestatus::kube {

// What libcurl's variadic calls take and give their numbers as.
using CurlLong = long;  // NOLINT(google-runtime-int)

struct NoLibcurl : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Loads libcurl if need be, and finds a function in it. Throws NoLibcurl if it cannot.
void* FindInLibcurl(const char* name);

// The functions of libcurl that we call, each named without its "curl_".
struct Libcurl {
#define TRUESTATUS_CURL(name)     \
  decltype(&::curl_##name) name = \
      reinterpret_cast<decltype(&::curl_##name)>(FindInLibcurl("curl_" #name))
  TRUESTATUS_CURL(easy_cleanup);
  TRUESTATUS_CURL(easy_getinfo);
  TRUESTATUS_CURL(easy_init);
  TRUESTATUS_CURL(easy_perform);
  TRUESTATUS_CURL(easy_reset);
  TRUESTATUS_CURL(easy_setopt);
  TRUESTATUS_CURL(easy_strerror);
  TRUESTATUS_CURL(free);
  TRUESTATUS_CURL(getdate);
  TRUESTATUS_CURL(global_init);
  TRUESTATUS_CURL(multi_add_handle);
  TRUESTATUS_CURL(multi_cleanup);
  TRUESTATUS_CURL(multi_info_read);
  TRUESTATUS_CURL(multi_init);
  TRUESTATUS_CURL(multi_perform);
  TRUESTATUS_CURL(multi_poll);
  TRUESTATUS_CURL(multi_remove_handle);
  TRUESTATUS_CURL(multi_wakeup);
  TRUESTATUS_CURL(slist_append);
  TRUESTATUS_CURL(slist_free_all);
  TRUESTATUS_CURL(url);
  TRUESTATUS_CURL(url_cleanup);
  TRUESTATUS_CURL(url_get);
  TRUESTATUS_CURL(url_set);
#undef TRUESTATUS_CURL
};

// It is loaded at first use. Linked in, it and its 24 libraries are a third of a short run's time.
const Libcurl& Curl();

}  // namespace truestatus::kube

#pragma once

#include <memory>
#include <string>

#include "base/time.h"
#include "kube/libcurl.h"

// For source files only: it brings in curl.
namespace truestatus::node {

// One request that goes straight to its address, whatever proxy the environment names.
class CurlHandle {
 public:
  CurlHandle(const std::string& url, Duration timeout) {
    Set(CURLOPT_URL, url.c_str());
    Set(CURLOPT_PROXY, "");
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_FORBID_REUSE, 1L);
    Set(CURLOPT_TIMEOUT_MS, timeout.count());
  }

  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(get(), option, value);
  }

  template <typename Value>
  Value Get(CURLINFO info) const {
    Value value{};
    curl_easy_getinfo(get(), info, &value);
    return value;
  }

  void AddHeader(const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    Set(CURLOPT_HTTPHEADER, headers_.get());
  }

  CURL* get() const { return easy_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

using kube::CurlLong;

}  // namespace truestatus::node

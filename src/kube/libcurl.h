#pragma once

#include <curl/curl.h>

namespace truestatus::kube {

// What libcurl's variadic calls take and give their numbers as.
using CurlLong = long;  // NOLINT(google-runtime-int)

}  // namespace truestatus::kube

#include "kube/libcurl.h"

#include <dlfcn.h>

namespace truestatus::kube {

void* FindInLibcurl(const char* name) {
  void* const library = dlopen("libcurl.so.4", RTLD_LAZY);  // Named in packaging/staging.py too.
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  if (function != nullptr) return function;
  throw NoLibcurl(dlerror());  // NOLINT(concurrency-mt-unsafe): each thread has its own.
}

const Libcurl& Curl() {
  static const Libcurl kFunctions;
  [[maybe_unused]] static const CURLcode kStarted = kFunctions.global_init(CURL_GLOBAL_DEFAULT);
  return kFunctions;
}

}  // namespace truestatus::kube

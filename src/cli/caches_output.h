#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "live/probe.h"
#include "report/text.h"

namespace truestatus::cli {

// What `caches` found.
struct CacheSurvey {
  live::ApiServers servers;
  std::vector<live::CacheResult> results;  // By server, then by resource.
  std::string ns;                          // Empty for all namespaces.
  std::vector<std::string> left_out;       // Optional resources that were refused.
  report::Origin origin;

  size_t count(live::CacheState state) const;
};

// The document of kind CacheReport that docs/caches.md describes.
Json ToJson(const CacheSurvey& survey);

void WriteText(std::ostream& out, const CacheSurvey& survey, const report::Style& style);

}  // namespace truestatus::cli

#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/report.h"

// The phrases that every form of a report shares. None is yet safe for a terminal or a page.
namespace truestatus::report {

// "pod/web-1 in shop"
std::string Subject(const model::ObjectKey& key);

// "pod/web-1 in shop says Ready=False, but it is ready"
std::string Statement(const verify::Finding& finding);

// "for 2h47m"; empty if the finding has no date.
std::string AgeText(const verify::Finding& finding, Time now);

// For a dump that does not say when it was taken.
std::string AgesAsOf(Time newest_event);

// With a capital and a full stop. A name at the start keeps its spelling.
std::string Sentence(std::string_view text);

// "the kubelet on node-1"
std::string BlameText(const verify::Blame& blame);

// "status.readyReplicas is 2, should be 3"
std::string FieldText(const verify::Field& field);

// "API server 10.0.0.2:6443 has a frozen cache of pods, at least 2m behind"
std::string StaleCacheText(const model::StaleCache& cache);

// What shows it: "It serves shop/web at version 5, but etcd has 9."
std::string StaleCacheProof(const model::StaleCache& cache);

// "you may not list EndpointSlices in shop". Gaps that differ only in their namespace are one line,
// and so are all the kinds that are not judged.
std::vector<std::string> GapTexts(std::span<const model::Gap> gaps, size_t most_kinds = SIZE_MAX);

// "1 wrong, 35 ok, 2 not checked"
std::string Tally(const verify::Report& report);

// What its `suspect` and `settling` mean, and how to get an answer in their place.
std::vector<std::string> Caveats(const verify::Report& report);

}  // namespace truestatus::report

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/kind.h"

namespace truestatus::dump {

// What a file is for, going by its place in one of the known layouts.
enum class Purpose : uint8_t {
  kUnknown,         // Only its content can tell.
  kBundleList,      // A collector's list of `kind` in `ns`.
  kNamedList,       // Named as by cluster-info dump; it is that list if its content agrees.
  kSecondCopy,      // must-gather's own file for a pod that its list has too.
  kFailedList,      // A collector's note that it could not list `kind`.
  kGatherTime,      // must-gather's `timestamp`.
  kDate,            // The output of `date`.
  kKubectlVersion,  // The output of `kubectl version`.
  kSkipped,         // Logs and the like, which may quote objects.
};

struct Slot {
  Purpose purpose = Purpose::kUnknown;
  std::optional<model::Kind> kind;
  std::string ns;  // Empty for all namespaces.
};

Slot SlotOf(std::string_view path);

// The folder that a collector wrote `path` into, with its last slash; empty if none did.
std::string_view BundleOf(std::string_view path);

// `path` less a suffix such as ".gz".
std::string_view WithoutCompressionSuffix(std::string_view path);

// Whether it ends in ".json", ".yaml" or the like.
bool HasDataSuffix(std::string_view path);

}  // namespace truestatus::dump

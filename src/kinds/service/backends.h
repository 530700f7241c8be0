#pragma once

#include <span>
#include <string>
#include <vector>

#include "kinds/describe.h"
#include "kinds/service/service.h"
#include "verify/inquiry.h"

// Compares what Endpoints or slices hold with what they should, entry by entry.
namespace truestatus::kinds {

// One list of backends, and which of the objects under comparison it is in.
struct HeldBackends {
  size_t holder = 0;
  std::optional<IpFamily> family;  // Empty for Endpoints, which have one.
  const BackendGroup* group = nullptr;
};

struct BackendFault {
  size_t holder = 0;
  verify::Field field;
  std::string evidence;
  verify::Dating dating;  // By the pod alone.
};

// Names, order and packing are arbitrary, so it compares the union of `held`. An entry that is
// missing is put down to the first holder of its family.
std::vector<BackendFault> CompareBackends(std::span<const HeldBackends> held,
                                          const BackendRecount& wanted, bool truncated,
                                          Inquiry& inquiry);

// Why a listed pod should not be, with the date of that. `share` is null if it is not selected.
BackendFault ExplainSurplus(const Backend& backend, const status::Share* share,
                            const Inquiry& inquiry);

// "http:8080/TCP, 53/UDP", sorted.
std::string DescribePorts(std::span<const model::Port> ports);

// Reports those of `faults` that are the current subject's, as one finding. `written` is the last
// write to the objects involved.
void ReportBackendFaults(Finding finding, std::span<const BackendFault> faults, size_t holder,
                         model::Stamp written, Inquiry& inquiry);

}  // namespace truestatus::kinds

#pragma once

#include <string>
#include <vector>

#include "decode/value.h"

// What a saved document that is no object of a built-in kind may be instead.
namespace truestatus::decode {

bool IsListDocument(const Value& document);

// From Troubleshoot's file, `kubectl version`, /version or OpenShift's ClusterVersion. Else empty.
std::string ServerVersionIn(const Value& document);

// Ansible's k8s_info returns objects as `resources`, which a playbook may wrap in anything.
void FindResources(const Value& value, std::vector<Value>& objects);

// A spec, a status or the like, without its metadata.
bool IsFragment(const Value& value);

// As in an operator's tests, or in a report from which the name was taken out.
bool IsUnnamedResource(const Value& value);

// A CRD in a dump stands in for discovery.
void NoteDefinedKind(const Value& spec);

}  // namespace truestatus::decode

#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "decode/documents.h"
#include "dump/assembly.h"
#include "dump/layout.h"
#include "dump/text_stream.h"

namespace truestatus::dump {

// Passes one file's objects on to the assembly, and works out what the file covers.
class FileContents : public decode::DocumentListener {
 public:
  FileContents(std::string name, std::string bundle, Slot slot, Assembly& assembly)
      : name_(std::move(name)),
        bundle_(std::move(bundle)),
        slot_(std::move(slot)),
        assembly_(assembly) {}

  void OnObject(decode::FoundObject found) override;
  void OnList(const decode::FoundList& list) override;
  void OnCustom(decode::FoundObject found) override { assembly_.AddCustom(std::move(found)); }
  Result<> OnOther(decode::Other what, std::string_view text) override;

  // The file has been read to its end. Fails if it held nothing of Kubernetes'.
  Result<> Accept(const Surroundings& surroundings);
  // The file is unreadable: it vouches for nothing, and is named as a gap, whose text this is.
  std::string Reject(const std::string& cause);

  size_t objects() const { return objects_; }
  bool Saw(decode::Other what) const { return (others_ >> static_cast<unsigned>(what) & 1U) != 0; }
  // Whether it is a file that objects were meant to be in, going by its place or its content.
  bool expected_objects() const;

 private:
  using Namespaces = std::set<std::string, std::less<>>;

  struct List {
    decode::FoundList found;
    std::optional<model::Kind> kind;  // Its own, or else that of all its items.
    Namespaces namespaces;
  };

  Error WhyNothing(const Surroundings& surroundings) const;
  void CoverAsKubectlOutput();
  void CoverSlot();
  void CoverClusterInfo();

  std::string name_;
  std::string bundle_;
  Slot slot_;
  Assembly& assembly_;
  std::map<model::Kind, Namespaces> seen_;
  std::vector<List> lists_;
  List open_list_;
  bool open_list_is_mixed_ = false;
  size_t objects_ = 0;
  size_t unrelated_ = 0;
  bool recognised_ = false;  // It holds something of Kubernetes', if not of ours.
  unsigned others_ = 0;      // A bit for each decode::Other.
  bool in_origin_ = false;
  std::string failure_;
};

}  // namespace truestatus::dump

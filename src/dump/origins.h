#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "decode/documents.h"

namespace truestatus::dump {

// Tells whether objects are of one cluster at one time, by the copies that share a name. An origin
// is what was saved in one go: a list, the single objects of a file, or a collector's bundle.
class Origins {
 public:
  // Where the next objects are from. Files of one `bundle` are one origin.
  void Enter(const std::string& file, const std::string& bundle);
  // `held` is the copy that has its name so far, if there is one.
  void Add(const decode::FoundObject& found, const model::Meta* held);
  // Fails with the names of two origins that do not belong together.
  Result<> Check() const;

 private:
  struct Origin {
    std::string name;
    bool bundle = false;
    bool recording = false;  // A watch, which may span any time.
    model::Stamp newest;
  };
  // What shows that two origins differ.
  struct Difference {
    std::string object;
    bool rivals = false;     // It has two UIDs that one cluster cannot have given it in turn.
    model::Stamp recreated;  // When it got its second UID.
  };

  void Compare(const decode::FoundObject& found, const model::Meta& held, size_t other);

  std::vector<Origin> origins_;
  size_t current_ = 0;
  std::map<std::string, size_t> bundles_;
  // Those of the first origin are left out, so that one large list costs no memory.
  std::unordered_map<model::ObjectKey, size_t> origin_of_;
  std::map<std::pair<size_t, size_t>, Difference> differences_;
};

}  // namespace truestatus::dump

#include "dump/file_contents.h"

#include <algorithm>
#include <utility>

namespace truestatus::dump {
namespace {

using model::Extent;
using model::Kind;
using enum decode::Other;

constexpr size_t kMostUnrelatedAtFirst = 1000;
constexpr size_t kMostUnrelated = 1000000;

// Only the API server gives a list a version; kubectl's own lists have none.
bool IsCompleteRawList(const decode::FoundList& list) {
  return !list.resource_version.empty() && !list.continues && !list.foreign;
}

}  // namespace

void FileContents::OnObject(decode::FoundObject found) {
  if (!std::exchange(in_origin_, true)) assembly_.origins().Enter(name_, bundle_);
  ++objects_;
  recognised_ = true;
  const Kind kind = model::KindOf(found.object);
  const model::Symbol ns = model::MetaOf(found.object).ns;
  if (!assembly_.Add(std::move(found), slot_.purpose == Purpose::kSecondCopy)) return;
  // Having no namespace must not read as covering them all.
  if (ns.empty() && kind->namespaced) return;
  seen_[kind].insert(ns.str());
  open_list_.namespaces.insert(ns.str());
  open_list_is_mixed_ |= open_list_.kind.value_or(kind) != kind;
  open_list_.kind = kind;
}

void FileContents::OnList(const decode::FoundList& list) {
  recognised_ |= list.kind || list.foreign;
  in_origin_ = false;
  open_list_.found = list;
  if (open_list_is_mixed_) open_list_.kind.reset();
  if (list.kind) open_list_.kind = list.kind;
  if (open_list_.kind && !list.resource_version.empty()) {
    assembly_.AddPage(*open_list_.kind, list, name_);
  }
  if (lists_.size() < kMostUnrelated) lists_.push_back(std::move(open_list_));
  open_list_ = {};
  open_list_is_mixed_ = false;
}

Result<> FileContents::OnOther(decode::Other what, std::string_view text) {
  recognised_ |= what == kForeignObject || what == kServerVersion;
  others_ |= 1U << static_cast<unsigned>(what);
  if (what == kFragment && objects_ > 0) {
    return decode::Malformed("this is the rest of an object that was broken off");
  }
  if (what == kServerVersion) assembly_.NoteServerVersion(std::string(text));
  if (what == kFailure && failure_.empty()) failure_ = text.empty() ? "a failure" : text;
  // A log in JSON is not read to its end.
  if ((what == kUnrelated || what == kFragment || what == kSettings) &&
      ++unrelated_ > (recognised_ ? kMostUnrelated : kMostUnrelatedAtFirst)) {
    return decode::Malformed("its values are not Kubernetes objects");
  }
  return {};
}

Result<> FileContents::Accept(const Surroundings& surroundings) {
  if (Saw(kManifest))
    assembly_.coverage().Note({"", "", "not-listed", name_ + ": manifests have no status"});
  const bool empty_list = !lists_.empty() && unrelated_ == 0 && !Saw(kManifest);
  if (!recognised_ && !empty_list) return Fail(WhyNothing(surroundings));
  CoverAsKubectlOutput();
  CoverSlot();
  CoverClusterInfo();
  const std::string& complaint = failure_.empty() ? surroundings.complaint : failure_;
  if (!complaint.empty()) assembly_.coverage().Note({"", "", "failed", name_ + ": " + complaint});
  return {};
}

Error FileContents::WhyNothing(const Surroundings& surroundings) const {
  const std::string& complaint = failure_.empty() ? surroundings.complaint : failure_;
  if (surroundings.blank) return {.cause = "it is empty"};
  if (surroundings.table || Saw(kTable)) {
    return {.cause = "it holds kubectl's text for people (a table or a description), not objects"};
  }
  if (!complaint.empty()) return {.cause = "it holds an error in place of objects: " + complaint};
  if (Saw(kManifest)) {
    return {.cause = "it holds manifests, which have no status to check",
            .next_step = "to check the live objects that it names, use -f in place of --from"};
  }
  if (!surroundings.unread.empty()) return {.cause = surroundings.unread};
  return {.cause = "it holds no Kubernetes objects in JSON or YAML"};
}

bool FileContents::expected_objects() const {
  return objects_ > 0 || slot_.purpose == Purpose::kBundleList ||
         slot_.purpose == Purpose::kSecondCopy ||
         (slot_.purpose == Purpose::kNamedList && !Saw(kManifest));
}

std::string FileContents::Reject(const std::string& cause) {
  model::Coverage& coverage = assembly_.coverage();
  std::string detail = name_ + ": " + cause;
  bool named = false;
  const auto fail = [&](Kind kind, std::string_view ns) {
    if (coverage.Of(kind, ns) == Extent::kProven) return;  // Another file has the whole list.
    coverage.Failed(kind, ns, "unreadable", detail);
    named = true;
  };
  if (slot_.purpose == Purpose::kBundleList) fail(*slot_.kind, slot_.ns);
  for (const model::Kind kind : model::AllKinds()) {
    for (const std::string& ns : seen_[kind]) fail(kind, ns);
  }
  const std::string kind(slot_.kind ? (*slot_.kind)->name : "");
  if (!named) coverage.Note({kind, "", "unreadable", detail});
  return detail;
}

// A kind that appears in several namespaces was listed with -A, so also where it has no objects.
void FileContents::CoverAsKubectlOutput() {
  Namespaces all;
  for (const auto& [kind, namespaces] : seen_) all.insert(namespaces.begin(), namespaces.end());
  all.erase("");
  for (const model::Kind kind : model::AllKinds()) {
    const Namespaces& seen = seen_[kind];
    for (const std::string& ns : seen.size() > 1 ? all : seen) {
      assembly_.coverage().Listed(kind, ns, Extent::kAssumed);
    }
  }
}

void FileContents::CoverSlot() {
  if (!slot_.kind || lists_.size() != 1 || unrelated_ > 0 || Saw(kManifest)) return;
  const List& list = lists_.front();
  const bool complete = slot_.purpose == Purpose::kBundleList
                            ? !list.found.continues && !list.found.foreign
                            : slot_.purpose == Purpose::kNamedList && IsCompleteRawList(list.found);
  const bool everywhere = slot_.ns.empty() && (slot_.purpose == Purpose::kBundleList ||
                                               slot_.kind == model::Node::kKind);
  const bool right_kind =
      objects_ == 0 ? list.kind.value_or(*slot_.kind) == slot_.kind : list.kind == slot_.kind;
  const bool right_place = everywhere || (!slot_.ns.empty() && list.namespaces.size() ==
                                                                   list.namespaces.count(slot_.ns));
  if (complete && !list.found.open_ended && right_kind && right_place) {
    assembly_.coverage().Listed(*slot_.kind, slot_.ns, Extent::kProven);
  }
}

// Its standard output has the Nodes, and then for each namespace a run of lists that starts with
// the Events. Only the items say which namespace that is.
void FileContents::CoverClusterInfo() {
  const auto starts_run = [](const List& list) { return list.kind == model::Event::kKind; };
  const auto complete = [](const List& list) { return list.kind && IsCompleteRawList(list.found); };
  if (lists_.size() < 2 || lists_[0].kind != model::Node::kKind || !starts_run(lists_[1]) ||
      !std::ranges::all_of(lists_, complete) || lists_.back().found.open_ended) {
    return;
  }
  assembly_.coverage().Listed(model::Node::kKind, "", Extent::kProven);
  for (auto run = lists_.begin() + 1; run != lists_.end();) {
    const auto end = std::find_if(run + 1, lists_.end(), starts_run);
    Namespaces namespaces;
    for (auto list = run; list != end; ++list) namespaces.merge(list->namespaces);
    for (; run != end; ++run) {
      if (namespaces.size() != 1) continue;
      assembly_.coverage().Listed(*run->kind, *namespaces.begin(), Extent::kProven);
    }
  }
}

}  // namespace truestatus::dump

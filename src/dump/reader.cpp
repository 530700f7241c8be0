#include "dump/reader.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "dump/encoding.h"
#include "dump/file_contents.h"
#include "dump/notes.h"
#include "dump/text_stream.h"

namespace truestatus::dump {
namespace {

constexpr size_t kHeadBytes = 2048;
constexpr size_t kMostLayers = 8;  // A .tar.gz is two.
// Members get new times when a bundle is packed anew, and its name has the collector's own zone.
constexpr std::chrono::hours kMemberTimeTolerance{24};
constexpr std::chrono::minutes kBundleNameTolerance{10};

bool InSupportBundle(std::string_view path) {
  return path.find("/cluster-resources/") != std::string_view::npos;
}

// Whether a file that cannot be read was, by its first bytes, saved from a cluster.
bool LooksDumped(std::string_view head) {
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  const bool templated = has("{{");
  return !templated && has("apiVersion") && (has("items") || has("creationTimestamp"));
}

}  // namespace

Result<> Reader::Read(const FileName& name, Source source) {
  Input input(std::move(source));
  Expansion expansion(input);
  RETURN_IF_ERROR(Unpack(name, input, {expansion}));
  // Other damage to a compressed file within a folder has already become a gap.
  return expansion.status();
}

void Reader::PassOver(const FileName& name, const std::string& cause) {
  FileContents contents(name.shown, SlotOf(name.path), assembly_);
  if (!contents.expected_objects()) return;
  contents.Reject({.cause = cause});
  latest_fault_ = name.shown + ": " + cause;
}

void Reader::NoteUnreadable(const std::string& shown, const std::string& cause) {
  latest_fault_ = shown + ": " + cause;
  assembly_.coverage().Note({"", "", "unreadable", latest_fault_});
}

Result<> Reader::Unpack(const FileName& name, Input& input, Wrapping wrapping) {
  const Slot slot = SlotOf(WithoutCompressionSuffix(name.path));
  if (slot.purpose == Purpose::kSkipped && !name.given) return {};
  const Packing packing = PackingOf(input);
  if (packing == Packing::kNone) {
    if (ReadNote(name, slot, input)) {
      if (name.given) ++useful_files_;
      return {};
    }
    std::optional<Input> narrowed;
    if (std::optional<Source> source = FromWideEncoding(input))
      narrowed.emplace(std::move(*source));
    wrapping.expansion.set_parsing(true);
    Result<> read = ReadPlain(name, slot, narrowed ? *narrowed : input);
    wrapping.expansion.set_parsing(false);
    return read;
  }
  if (wrapping.layers++ == kMostLayers) {
    return decode::Malformed(
        fmt::format("archives lie within archives past the limit of {} layers", kMostLayers));
  }
  if (packing == Packing::kTar || packing == Packing::kZip) {
    return ReadMembers(name, input, packing, wrapping);
  }
  Input content(Decompressed(input, packing, wrapping.expansion));
  return Unpack(name, content, wrapping);
}

Result<> Reader::ReadMembers(const FileName& name, Input& input, Packing packing,
                             Wrapping wrapping) {
  return ReadArchive(input, packing, wrapping.expansion, [&](const Member& member, Input& content) {
    const FileName inner{fmt::format("{} in {}", member.path, name.shown), "/" + member.path};
    // A zip's times may be in any zone.
    if (packing == Packing::kTar && InSupportBundle(inner.path)) {
      assembly_.SuggestCaptureTime(member.modified, kMemberTimeTolerance);
    }
    if (!member.is_link) return Unpack(inner, content, wrapping);
    PassOver(inner, "it is a link, and links are not followed");
    return Result<>();
  });
}

bool Reader::ReadNote(const FileName& name, const Slot& slot, Input& input) {
  const std::string_view text = input.Peek(Input::kLongestPeek);
  if (slot.purpose == Purpose::kGatherTime || slot.purpose == Purpose::kDate) {
    const auto time = slot.purpose == Purpose::kDate ? ParseUtcDate(text) : ParseGatherTime(text);
    assembly_.NoteCaptureTime(time);
    return time.has_value();
  }
  if (slot.purpose == Purpose::kKubectlVersion) {
    const std::string version = ParseKubectlVersion(text);
    assembly_.NoteServerVersion(version);
    return !version.empty();
  }
  if (slot.purpose != Purpose::kFailedList) return false;
  const bool has_message = text.find('"') != std::string_view::npos;
  if (has_message) {
    const bool forbidden = text.find("forbidden") != std::string_view::npos;
    assembly_.coverage().Note({std::string(model::Info(*slot.kind).name), "",
                               forbidden ? "forbidden" : "failed", name.shown});
  }
  return true;
}

Result<> Reader::ReadPlain(const FileName& name, const Slot& slot, Input& input) {
  const bool looks_dumped = LooksDumped(input.Peek(kHeadBytes).substr(0, kHeadBytes));
  FileContents contents(name.shown, slot, assembly_);
  documents_.Start(contents, slot.kind);
  const Result<Surroundings> read =
      ReadText(input, [&](const decode::Piece& piece) { return documents_.Take(piece); });
  Result<> accepted = read ? contents.Accept(*read) : Fail(read.error());
  if (accepted) {
    if (contents.objects() > 0 || name.given) ++useful_files_;
    if (InSupportBundle(name.path)) {
      assembly_.SuggestCaptureTime(ParseBundleName(name.path), kBundleNameTolerance);
    }
  }
  if (accepted || name.given) return accepted;
  const bool broken = read ? read->table : looks_dumped || !input.status();
  if (contents.expected_objects() ||
      (broken && HasDataSuffix(WithoutCompressionSuffix(name.path)))) {
    contents.Reject(accepted.error());
    latest_fault_ = name.shown + ": " + accepted.error().cause;
  }
  return {};
}

}  // namespace truestatus::dump

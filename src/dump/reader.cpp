#include "dump/reader.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/text.h"
#include "dump/encoding.h"
#include "dump/file_contents.h"
#include "dump/lines.h"
#include "dump/notes.h"

namespace truestatus::dump {
namespace {

using namespace std::string_view_literals;

constexpr size_t kMostLayers = 8;  // A .tar.gz is two.
// Members get new times when a bundle is packed anew, and its name has the collector's own zone.
constexpr std::chrono::hours kMemberTimeTolerance{24};
constexpr std::chrono::minutes kBundleNameTolerance{10};

bool InSupportBundle(std::string_view path) {
  return path.find("/cluster-resources/") != std::string_view::npos;
}

std::string BundleName(const FileName& name) {
  const std::string_view folder = BundleOf(name.path);
  if (folder.empty() || name.archive.empty()) return std::string(folder);
  return folder == "/" ? name.archive : fmt::format("{} in {}", folder.substr(1), name.archive);
}

// Adds the cause that the start of a text shows, where the parser sees only its effect.
void Diagnose(std::string_view head, Error& error) {
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  if (has(kUnmarkedUtf16) || has("a\0\0\0p\0\0\0i\0\0\0V"sv)) {
    const char* const form = has(kUnmarkedUtf16) ? "UTF-16" : "UTF-32";
    error.cause = fmt::format("it is {} with no byte-order mark", form);
    error.next_step = fmt::format("convert it with: iconv -f {}{} -t UTF-8 FILE", form,
                                  head.starts_with('\0') ? "BE" : "LE");
  } else if (has("\n\u00A0") || has("\n \u00A0") || has(":\u00A0")) {
    error.cause += "; it has no-break spaces (U+00A0) in place of spaces, as a web page does";
    error.next_step = R"(replace them with: sed 's/\xC2\xA0/ /g' FILE)";
  }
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
  FileContents contents(name.shown, "", SlotOf(name.path), assembly_);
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
    wrapping.expansion.set_parsing(true);
    Result<> read = ReadPlain(name, slot, input);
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
    const FileName inner{fmt::format("{} in {}", member.path, name.shown), "/" + member.path, false,
                         name.shown};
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
  bool mentions_objects = false;
  Input text([&, source = AsText(input)](std::span<char> buffer) {
    const Result<size_t> size = source(buffer);
    const std::string_view bytes(buffer.data(), size.value_or(0));
    mentions_objects = mentions_objects || bytes.find("apiVersion") != std::string_view::npos ||
                       bytes.find(kUnmarkedUtf16) != std::string_view::npos;
    return size;
  });
  constexpr size_t kHeadBytes = 4096;
  const std::string head(text.Peek(kHeadBytes).substr(0, kHeadBytes));
  FileContents contents(name.shown, BundleName(name), slot, assembly_);
  documents_.Start(contents, slot.kind);
  const Result<Surroundings> read = ReadText(text, [&](const decode::Piece& piece) -> Result<> {
    if (!contents.is_capture()) RETURN_IF_ERROR(documents_.Take(piece));
    return contents.is_capture() ? TakeRecord(piece) : Result<>();
  });
  if (contents.expected_objects()) dump_files_.push_back(name.shown);
  if (contents.is_capture()) return EndCapture(name, read);

  Result<> accepted = read ? contents.Accept(*read) : Fail(read.error());
  if (accepted) {
    if (contents.objects() > 0 || name.given) ++useful_files_;
    if (InSupportBundle(name.path)) {
      assembly_.SuggestCaptureTime(ParseBundleName(name.path), kBundleNameTolerance);
    }
    return {};
  }
  Diagnose(head, accepted.error());
  if (name.given) return accepted;
  const bool binary = head.find('\0') != std::string::npos;
  while (!binary && !mentions_objects && !text.Peek().empty()) text.Take(text.Peek().size());
  const bool all_read = read && read->unread.empty() && !contents.expected_objects();
  if (all_read && contents.has_settings() && !contents.has_manifest()) return {};
  const bool broken = read ? read->table : !text.status();
  if (!contents.expected_objects() && !mentions_objects &&
      !(broken && HasDataSuffix(WithoutCompressionSuffix(name.path))))
    return {};
  latest_fault_ = name.shown + ": " + accepted.error().cause;
  if (all_read && contents.has_manifest()) {
    assembly_.coverage().Note({"", "", "not-listed", latest_fault_});
  } else {
    contents.Reject(accepted.error());
  }
  return {};
}

Result<> Reader::TakeRecord(const decode::Piece& piece) {
  if (capture_ == nullptr) return decode::Malformed("it is a capture");
  if (!capture_name_.empty()) {
    return Fail({.cause = fmt::format("{} is a capture too, and each is read alone", capture_name_),
                 .next_step = "give --from one of them"});
  }
  if (piece.part == decode::Part::kListEnd) return {};  // `jq -s` makes an array of them.
  return capture_->Take(piece.json).map_error([&](Error error) {
    error.cause = fmt::format("line {}: {}", piece.line, error.cause);
    return error;
  });
}

// A capture vouches for all that it saw, so part of one is an error wherever it lies.
Result<> Reader::EndCapture(const FileName& name, const Result<Surroundings>& read) {
  Error error{.cause = "the capture is cut off before its last record"};
  if (!read) {
    error = read.error();
  } else if (!read->unread.empty()) {
    error.cause = read->unread;
  } else if (capture_->ended()) {
    capture_name_ = name.shown;
    ++useful_files_;
    return {};
  }
  if (!name.archive.empty())
    error.cause = fmt::format("in {}, {}", name.path.substr(1), error.cause);
  if (error.next_step.empty()) error.next_step = "copy the file again, or take a new capture";
  return Fail(std::move(error));
}

Result<Dump> Reader::Finish() && {
  if (capture_name_.empty()) return std::move(assembly_).Finish();
  Dump beside;
  if (!dump_files_.empty()) {
    beside.cluster.coverage.Note(
        {"", "", "failed",
         fmt::format("a capture is read alone, so {} beside it went unread",
                     NameSome(dump_files_))});
  }
  return beside;
}

}  // namespace truestatus::dump

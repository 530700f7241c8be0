#include "dump/reader.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/text.h"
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

bool InSupportBundle(std::string_view path) { return Holds(path, "/cluster-resources/"); }

std::string BundleName(const FileName& name) {
  const std::string_view folder = BundleOf(name.path);
  if (folder.empty() || name.archive.empty()) return std::string(folder);
  return folder == "/" ? name.archive : fmt::format("{} in {}", folder.substr(1), name.archive);
}

// Adds the cause that the start of a text shows, where the parser sees only its effect.
void Diagnose(std::string_view head, Error& error) {
  if (Holds(head, kUnmarkedUtf16) || Holds(head, "a\0\0\0p\0\0\0i\0\0\0V"sv)) {
    const std::string form = Holds(head, kUnmarkedUtf16) ? "UTF-16" : "UTF-32";
    error.cause = "it is " + form + " with no byte-order mark";
    error.next_step =
        "convert it: iconv -t UTF-8 -f " + form + (head.front() == '\0' ? "BE" : "LE");
  } else if (Holds(head, "\n\u00A0") || Holds(head, "\n \u00A0") || Holds(head, ":\u00A0")) {
    error.cause += "; it has no-break spaces (U+00A0) in place of spaces, as a web page does";
    error.next_step = R"(replace them: sed 's/\xC2\xA0/ /g')";
  }
}

}  // namespace

Result<> Reader::Read(const FileName& name, Source source) {
  Input input(std::move(source));
  Expansion expansion(input);
  RETURN_IF_ERROR(Unpack(name, input, expansion, 0));
  // Other damage to a compressed file within a folder has already become a gap.
  return expansion.status();
}

void Reader::PassOver(const FileName& name, const std::string& cause, bool may_hold_anything) {
  FileContents contents(name.shown, "", SlotOf(name.path), assembly_);
  if (may_hold_anything || contents.expected_objects()) latest_fault_ = contents.Reject(cause);
}

Result<> Reader::Unpack(const FileName& name, Input& input, Expansion& expansion, size_t layers) {
  const Slot slot = SlotOf(WithoutCompressionSuffix(name.path));
  if (slot.purpose == Purpose::kSkipped && !name.given) return {};
  const Packing packing = PackingOf(input);
  if (packing == Packing::kNone) {
    if (ReadNote(name.shown, slot, input.Peek(Input::kLongestPeek), assembly_)) {
      if (name.given) ++useful_files_;
      return {};
    }
    expansion.set_parsing(true);
    Result<> read = ReadPlain(name, slot, input);
    expansion.set_parsing(false);
    return read;
  }
  if (layers == kMostLayers) {
    return decode::Malformed(
        fmt::format("archives lie within archives past the limit of {} layers", kMostLayers));
  }
  if (packing == Packing::kGzip || packing == Packing::kCompressed) {
    Input content(Decompressed(input, packing, expansion));
    return Unpack(name, content, expansion, layers + 1);
  }
  return ReadArchive(input, packing, expansion, [&](const Member& member, Input& content) {
    const FileName inner{fmt::format("{} in {}", member.path, name.shown), "/" + member.path, false,
                         name.shown};
    // A zip's times may be in any zone.
    if (packing == Packing::kTar && InSupportBundle(inner.path)) {
      assembly_.SuggestCaptureTime(member.modified, kMemberTimeTolerance);
    }
    if (!member.is_link) return Unpack(inner, content, expansion, layers + 1);
    PassOver(inner, "it is a link, and links are not followed");
    return Result<>();
  });
}

Result<> Reader::ReadPlain(const FileName& name, const Slot& slot, Input& input) {
  bool mentions_objects = false;
  Input text([&, source = AsText(input)](std::span<char> buffer) {
    const Result<size_t> size = source(buffer);
    const std::string_view bytes(buffer.data(), size.value_or(0));
    mentions_objects =
        mentions_objects || Holds(bytes, "apiVersion") || Holds(bytes, kUnmarkedUtf16);
    return size;
  });
  constexpr size_t kHeadBytes = 4096;
  const std::string head(text.Peek(kHeadBytes).substr(0, kHeadBytes));
  FileContents contents(name.shown, BundleName(name), slot, assembly_);
  documents_->Start(contents, slot.kind);
  const Result<Surroundings> read = ReadText(text, [&](const decode::Piece& piece) -> Result<> {
    if (!contents.Saw(decode::Other::kCapture)) RETURN_IF_ERROR(documents_->Take(piece));
    return contents.Saw(decode::Other::kCapture) ? TakeRecord(piece) : Result<>();
  });
  if (contents.expected_objects()) dump_files_.push_back(name.shown);
  if (contents.Saw(decode::Other::kCapture)) return EndCapture(name, read);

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
  const bool broken = read ? read->table : !text.status();
  const bool meant =
      mentions_objects || (broken && HasDataSuffix(WithoutCompressionSuffix(name.path)));
  // Manifests and settings that were read to their end hide nothing.
  const bool understood =
      read && read->unread.empty() &&
      (contents.Saw(decode::Other::kManifest) || contents.Saw(decode::Other::kSettings));
  if (contents.expected_objects() || (meant && !understood))
    latest_fault_ = contents.Reject(accepted.error().cause);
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
  const std::string note =
      "a capture is read alone, so " + NameSome(dump_files_) + " beside it went unread";
  if (!dump_files_.empty()) beside.cluster.coverage.Note({"", "", "failed", note});
  return beside;
}

}  // namespace truestatus::dump

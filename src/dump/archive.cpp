#include "dump/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "dump/lines.h"

namespace truestatus::dump {
namespace {

using namespace std::string_view_literals;

constexpr size_t kTarBlock = 512;

tl::unexpected<Error> Damaged(std::string_view place, std::string_view cause) {
  return Fail({.cause = fmt::format("the archive is cut off or damaged {}: {}", place, cause),
               .next_step = "ask for the file again, and compare its size with the original's"});
}

// libarchive skips gzip's checksum, so zlib reads that format.
class Gunzip {
 public:
  explicit Gunzip(Input& input) : input_(input) { inflateInit2(&stream_, MAX_WBITS + 16); }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  Result<size_t> Read(std::span<char> buffer) {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out == buffer.size()) {
      const std::string_view packed = input_.Peek(2);
      RETURN_IF_ERROR(input_.status());
      if (ended_ && packed.empty()) break;
      if (ended_ && packed.starts_with('\0')) {  // A tape's padding.
        input_.Take(std::min(packed.find_first_not_of('\0'), packed.size()));
        continue;
      }
      if (ended_) inflateReset(&stream_);  // Members may follow one another.
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
      stream_.avail_in = static_cast<uInt>(packed.size());
      const int code = inflate(&stream_, Z_NO_FLUSH);
      input_.Take(packed.size() - stream_.avail_in);
      ended_ = code == Z_STREAM_END;
      if (code != Z_OK && !ended_) {
        return Damaged(fmt::format("at byte {}", input_.taken()),
                       stream_.msg != nullptr ? stream_.msg : "the gzip data ends too soon");
      }
    }
    return buffer.size() - stream_.avail_out;
  }

 private:
  Input& input_;
  z_stream stream_{};
  bool ended_ = false;
};

// libarchive, reading one layer of an Input.
class Unpacker {
 public:
  Unpacker(Input& input, Packing packing) : input_(input), packing_(packing) {
    archive* const reader = reader_.get();
    if (packing == Packing::kTar) {
      archive_read_support_format_tar(reader);
    } else if (packing == Packing::kZip) {
      archive_read_support_format_zip_streamable(reader);
    } else {
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_zstd(reader);
      archive_read_support_filter_bzip2(reader);
      archive_read_support_format_raw(reader);
      archive_read_support_format_empty(reader);
    }
    opened_ = archive_read_open(reader, this, nullptr, Supply, nullptr) == ARCHIVE_OK;
  }

  // Null after the last.
  Result<archive_entry*> Next() {
    if (!opened_) return Failure();
    archive_entry* entry = nullptr;
    const int code = archive_read_next_header(reader_.get(), &entry);
    if (code == ARCHIVE_EOF) return nullptr;
    // A warning is about a name that the locale cannot spell.
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return Failure();
    return entry;
  }

  // Of the current entry. The holes of a sparse file are left out.
  Result<size_t> Read(std::span<char> buffer) {
    while (block_.empty()) {
      const void* data = nullptr;
      size_t size = 0;
      la_int64_t offset = 0;
      const int code = archive_read_data_block(reader_.get(), &data, &size, &offset);
      if (code == ARCHIVE_EOF) return 0;
      if (code != ARCHIVE_OK) return Failure();
      block_ = {static_cast<const char*>(data), size};
    }
    const size_t copied = block_.copy(buffer.data(), buffer.size());
    block_.remove_prefix(copied);
    return copied;
  }

  // libarchive takes a tar that is cut between members, or a zip cut in its index, for whole.
  Result<> CheckEnd() {
    while (!Advance().empty()) continue;
    RETURN_IF_ERROR(input_.status());
    const bool whole = packing_ == Packing::kTar
                           ? tail_.find(std::string(kTarBlock, '\0')) != std::string::npos &&
                                 tail_.ends_with(std::string(kTarBlock / 2, '\0'))
                           : std::min(tail_.rfind("PK\5\6"), tail_.size()) + 22 <= tail_.size();
    return whole ? Result<>() : Damaged(Place(), "its end mark is missing");
  }

 private:
  static la_ssize_t Supply(archive* /*reader*/, void* self, const void** block) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    const std::string_view bytes = unpacker.Advance();
    *block = bytes.data();
    return bytes.empty() && !unpacker.input_.status() ? -1 : static_cast<la_ssize_t>(bytes.size());
  }

  std::string_view Advance() {
    constexpr size_t kTail = Input::kLongestPeek + 22;  // A zip may end in a long comment.
    constexpr size_t kStep = 8192;  // Small, so that the count of bytes taken stays near the truth.
    const std::string_view bytes = input_.Peek().substr(0, kStep);
    input_.Take(bytes.size());
    if (tail_.size() > 4 * kTail) tail_.erase(0, tail_.size() - kTail);
    tail_.append(bytes);
    return bytes;
  }

  std::string Place() const { return fmt::format("before byte {}", input_.taken()); }

  tl::unexpected<Error> Failure() const {
    if (!input_.status()) return Fail(input_.status().error());
    const char* const message = archive_error_string(reader_.get());
    return Damaged(Place(), message != nullptr ? message : "it ends too soon");
  }

  Input& input_;
  Packing packing_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  std::string_view block_;
  std::string tail_;
  bool opened_ = false;
};

Source Counted(Source source, Expansion& expansion) {
  return [source = std::move(source), &expansion](std::span<char> buffer) -> Result<size_t> {
    Result<size_t> read = source(buffer);
    expansion.Count(read.value_or(0));
    RETURN_IF_ERROR(expansion.status());
    return read;
  };
}

Member MemberOf(archive_entry* entry) {
  const char* const path = archive_entry_pathname(entry);
  Member member{.path = path != nullptr ? path : "",
                .is_link = archive_entry_filetype(entry) == AE_IFLNK ||
                           archive_entry_hardlink(entry) != nullptr};
  std::ranges::replace(member.path, '\\', '/');  // As PowerShell's Compress-Archive writes them.
  if (archive_entry_mtime(entry) > 0) member.modified = Time{Seconds{archive_entry_mtime(entry)}};
  return member;
}

}  // namespace

Packing PackingOf(Input& input) {
  constexpr size_t kTarMagicAt = 257;
  const std::string_view head = input.Peek(kTarBlock);
  if (head.starts_with("\x1F\x8B")) return Packing::kGzip;
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) return Packing::kZip;
  const bool bzip2 = head.starts_with("BZh") && head.size() > 10 && head.substr(4, 6) == "1AY&SY";
  const bool zstd = StartsWithAny(head, {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18"});
  if (bzip2 || zstd || head.starts_with("\3757zXZ\0"sv)) return Packing::kCompressed;
  const std::string_view magic = head.substr(std::min(head.size(), kTarMagicAt));
  return StartsWithAny(magic, {"ustar\00000"sv, "ustar  \0"sv}) ? Packing::kTar : Packing::kNone;
}

void Expansion::Count(size_t bytes) {
  expanded_ += bytes;
  if (parsing_) parsed_ += bytes;
  const uint64_t earned = kFactor * file_.taken();
  const bool too_much_text = parsed_ > kParsedAllowance + earned;
  if (!too_much_text && expanded_ <= kAllowance + earned) return;
  const uint64_t mebibytes = (too_much_text ? kParsedAllowance : kAllowance) >> 20U;
  status_ = Fail({.cause = fmt::format(
                      "by byte {} it expands past the limit of {} MiB plus {} times its own size",
                      file_.taken(), mebibytes, kFactor),
                  .next_step = "if you trust it, unpack it and check the result"});
}

Source Decompressed(Input& input, Packing packing, Expansion& expansion) {
  if (packing == Packing::kGzip) {
    return Counted(std::bind_front(&Gunzip::Read, std::make_shared<Gunzip>(input)), expansion);
  }
  return Counted(
      [unpacker = std::make_shared<Unpacker>(input, packing),
       started = false](std::span<char> buffer) mutable -> Result<size_t> {
        if (!std::exchange(started, true)) {
          const Result<archive_entry*> content = unpacker->Next();
          RETURN_IF_ERROR(content);
          if (*content == nullptr) return 0;
        }
        return unpacker->Read(buffer);
      },
      expansion);
}

Result<> ReadArchive(Input& input, Packing packing, Expansion& expansion,
                     const MemberVisitor& visit) {
  Unpacker unpacker(input, packing);
  for (;;) {
    const Result<archive_entry*> entry = unpacker.Next();
    RETURN_IF_ERROR(entry);
    if (*entry == nullptr) return unpacker.CheckEnd();
    const Member member = MemberOf(*entry);
    const Source source = std::bind_front(&Unpacker::Read, &unpacker);
    Input content(packing == Packing::kZip ? Counted(source, expansion) : source);
    Result<> visited;
    if (member.is_link || archive_entry_filetype(*entry) == AE_IFREG)
      visited = visit(member, content);
    if (visited) content.TakeAll();
    if (!content.status()) {
      Error error = content.status().error();
      error.cause = fmt::format("in {}, {}", member.path, error.cause);
      return Fail(std::move(error));
    }
    RETURN_IF_ERROR(visited);
  }
}

}  // namespace truestatus::dump

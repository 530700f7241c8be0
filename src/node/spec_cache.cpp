#include "node/spec_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace truestatus::node {
namespace {

struct OpenFile {
  const int fd;
  ~OpenFile() {
    if (fd >= 0) close(fd);
  }
};

tl::unexpected<Error> CannotUseCache(const std::string& path,
                                     std::string cause = std::generic_category().message(errno)) {
  return Fail({ErrorCode::kIo, "cannot keep the specs in " + path, std::move(cause),
               "give --spec-cache a file of its own, in a folder that exists"});
}

}  // namespace

Result<std::optional<KubeletNews>> SpecCache::Load() {
  if (path.empty()) return std::nullopt;
  const OpenFile file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)};
  if (file.fd < 0 && errno == ENOENT) return std::nullopt;
  struct stat found {};
  if (file.fd < 0 || fstat(file.fd, &found) != 0) return CannotUseCache(path);
  if (!S_ISREG(found.st_mode) || found.st_uid != geteuid()) {
    return CannotUseCache(path, "it is not a plain file of this user's");
  }
  Result<PodList> pods = ReadPodList([&](const kube::ByteSink& sink) -> Result<> {
    std::array<char, 16384> chunk{};
    for (ssize_t size = 0; (size = read(file.fd, chunk.data(), chunk.size())) > 0;) {
      RETURN_IF_ERROR(sink({chunk.data(), static_cast<size_t>(size)}));
    }
    return {};
  });
  if (!pods) return CannotUseCache(path, "it holds something else: " + pods.error().cause);
  saved = *pods;
  return KubeletNews{.pods = *pods, .asked = Time(Seconds(found.st_mtime))};
}

Result<> SpecCache::Save(const PodList& pods) {
  if (path.empty() || saved == pods) return {};
  std::vector<std::string_view> items;
  for (const auto& pod : pods) items.push_back(pod->json);
  const std::string text = JoinPodList(items);

  std::string draft = path + ".XXXXXX";
  const OpenFile file{mkostemp(draft.data(), O_CLOEXEC)};
  if (file.fd < 0) return CannotUseCache(path);
  errno = ENOSPC;  // What a short write means.
  if (write(file.fd, text.data(), text.size()) == static_cast<ssize_t>(text.size()) &&
      fsync(file.fd) == 0 && rename(draft.c_str(), path.c_str()) == 0) {
    saved = pods;
    return {};
  }
  auto failure = CannotUseCache(path);
  unlink(draft.c_str());
  return failure;
}

}  // namespace truestatus::node

#include "node/spec_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "serve/descriptor.h"

namespace truestatus::node {
namespace {

tl::unexpected<Error> CannotUseCache(const std::string& path, std::string cause) {
  return Fail({ErrorCode::kIo, "cannot keep the specs in " + path, std::move(cause),
               "give --spec-cache a file of its own, in a folder that exists"});
}

std::string SystemReason() { return std::generic_category().message(errno); }

}  // namespace

Result<std::optional<SavedSpecs>> LoadSpecs(const std::string& path) {
  const serve::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file && errno == ENOENT) return std::nullopt;
  struct stat found {};
  if (!file || fstat(file.get(), &found) != 0) return CannotUseCache(path, SystemReason());
  if (!S_ISREG(found.st_mode) || found.st_uid != geteuid()) {
    return CannotUseCache(path, "it is not a plain file of this user's");
  }
  Result<PodList> pods = ReadPodList([&](const kube::ByteSink& sink) -> Result<> {
    std::array<char, 16384> chunk{};
    for (ssize_t size = 0; (size = read(file.get(), chunk.data(), chunk.size())) > 0;) {
      RETURN_IF_ERROR(sink({chunk.data(), static_cast<size_t>(size)}));
    }
    return {};
  });
  if (!pods) return CannotUseCache(path, "it holds something else: " + pods.error().cause);
  return SavedSpecs{*std::move(pods), Time(Seconds(found.st_mtime))};
}

Result<> SaveSpecs(const std::string& path, const PodList& pods) {
  std::vector<std::string_view> items;
  for (const auto& pod : pods) items.push_back(pod->json);
  const std::string text = JoinPodList(items);

  std::string draft = path + ".XXXXXX";
  const serve::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return CannotUseCache(path, SystemReason());
  errno = ENOSPC;  // What a short write means.
  if (write(file.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size()) &&
      fsync(file.get()) == 0 && rename(draft.c_str(), path.c_str()) == 0) {
    return {};
  }
  const std::string cause = SystemReason();
  unlink(draft.c_str());
  return CannotUseCache(path, cause);
}

}  // namespace truestatus::node

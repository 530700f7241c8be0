#include "base/footprint.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace truestatus {
namespace {

// Only whole pages of segments that cannot be written, which are thus the same as in the file.
int ReleaseReadOnlySegments(dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    const uintptr_t first = (start + page - 1) / page * page;
    const uintptr_t last = (start + segment.p_filesz) / page * page;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
  }
  return 0;
}

}  // namespace

void ReturnLargeBlocks() {
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // NOLINT(concurrency-mt-unsafe)
}

void KeepTheHeapSmall() {
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe)
  ReturnLargeBlocks();
}

void ReleaseStartupPages() { dl_iterate_phdr(ReleaseReadOnlySegments, nullptr); }

}  // namespace truestatus

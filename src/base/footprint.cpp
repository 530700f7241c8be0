#include "base/footprint.h"

#include <malloc.h>

namespace truestatus {

void ReturnLargeBlocks() {
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // NOLINT(concurrency-mt-unsafe)
}

void KeepTheHeapSmall() {
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe)
  ReturnLargeBlocks();
}

}  // namespace truestatus

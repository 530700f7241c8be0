#pragma once

// Resident memory that the process does not need.
namespace truestatus {

// By default the heap keeps a large block that is freed, such as a table that was outgrown.
void ReturnLargeBlocks();

// That, and one heap for all threads. Call it before there is a second thread.
void KeepTheHeapSmall();

// Starting up touches some fifty shared libraries, most of which are never used again. This lets
// go of their code and constants, and ours; what is needed comes back from the page cache.
void ReleaseStartupPages();

}  // namespace truestatus

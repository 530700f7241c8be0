#pragma once

// Resident memory that the process does not need.
namespace truestatus {

// By default the heap keeps a large block that is freed, such as a table that was outgrown.
void ReturnLargeBlocks();

// That, and one heap for all threads. Call it before there is a second thread.
void KeepTheHeapSmall();

}  // namespace truestatus

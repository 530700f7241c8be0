#pragma once

// The agent runs on every node, so its memory is paid many times over.
namespace truestatus::node {

// By default each thread keeps a heap of its own, and freed replies stay in it. Call this before
// there is a second thread.
void KeepTheHeapSmall();

// Starting up touches some fifty shared libraries, most of which are never used again. This lets
// go of their code and constants, and ours; what is needed comes back from the page cache.
void ReleaseStartupPages();

}  // namespace truestatus::node

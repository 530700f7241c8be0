#pragma once

#include <array>
#include <string_view>

// Whatever is done one way on Linux and another on macOS.
namespace truestatus {

// By default the heap keeps a large block that is freed, such as a table that was outgrown.
void ReturnLargeBlocks();

// That, and one heap for all threads. Call it before there is a second thread.
void KeepTheHeapSmall();

// Opens a pipe that no child inherits. Returns 0, or an errno.
int OpenPipe(std::array<int, 2>& ends);

// The name that the program was started by, with no folder.
std::string_view InvokedAs();

// The variables as NAME=VALUE, and then a null.
char** EnvironmentVariables();

// The file of public certificate authorities, or null where libcurl knows it.
const char* SystemAuthorities();

}  // namespace truestatus

// bin/truestatus in the tarball. It is linked statically, and starts the real program with the
// loader and the libraries that came with it. It does not set LD_LIBRARY_PATH, so a credential
// plugin that the program starts still gets the machine's own libraries.

#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  constexpr int kCannotRun = 2;
  std::array<char, PATH_MAX> self{};
  // Unlike /proc/self/exe, this works where nothing is mounted.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (argc < 1 || realpath(started_as, self.data()) == nullptr) {
    std::perror("error: cannot find where truestatus is installed");
    return kCannotRun;
  }
  std::string libraries = self.data();
  libraries.replace(libraries.rfind('/'), std::string::npos, "/../lib/truestatus");
  // Only a variable can tell iconv where its modules are.
  setenv("GCONV_PATH", (libraries + "/gconv").c_str(), 1);
  const std::string loader = libraries + "/truestatus-ld";
  const std::string program = libraries + "/truestatus";

  std::vector<const char*> arguments{loader.c_str(), "--library-path", libraries.c_str(),
                                     "--argv0",      argv[0],          program.c_str()};
  arguments.insert(arguments.end(), argv + 1, argv + argc + 1);
  execv(loader.c_str(), const_cast<char* const*>(arguments.data()));
  std::perror(("error: cannot start " + loader).c_str());
  std::fputs("next:  keep bin/ beside lib/, and link to bin/truestatus in place of copying it\n",
             stderr);
  return kCannotRun;
}

#include "dump/dump.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "dump/reader.h"

namespace truestatus::dump {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMegabyte = 1000000;
constexpr std::string_view kHowToDump =
    "save the objects with: kubectl get nodes,ns,all,controllerrevisions,ep,endpointslices,pdb,"
    "quota,pvc,pv,sc,volumeattachments,ingresses,leases,events,apiservices,"
    "validatingwebhookconfigurations,mutatingwebhookconfigurations -A -o json > cluster.json";

tl::unexpected<Error> SystemFailure(std::error_code code = {errno, std::generic_category()}) {
  return Fail({.code = ErrorCode::kIo,
               .cause = code.message(),
               .next_step = "check the path given to --from, and that you may read it"});
}

Result<> Naming(const std::string& file, Result<> result) {
  if (result) return result;
  result.error().what = "cannot read " + file;
  if (result.error().next_step.empty()) result.error().next_step = kHowToDump;
  return result;
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File OpenFile(const std::string& path) { return {std::fopen(path.c_str(), "re"), std::fclose}; }

// Brings what is on disk to the Reader.
class Walk {
 public:
  Walk(Reader& reader, const Progress& progress) : reader_(reader), progress_(progress) {}

  Result<> ReadGiven(const std::string& path) {
    const std::string shown = path == "-" ? "standard input" : path;
    const size_t useful_before = reader_.useful_files();
    RETURN_IF_ERROR(path == "-" ? ReadOpened({shown, "", true}, STDIN_FILENO) : ReadPath(path));
    if (reader_.useful_files() > useful_before) return {};
    const std::string& fault = reader_.latest_fault();
    return Naming(shown, Fail({.cause = "it holds no readable Kubernetes objects" +
                                        (fault.empty() ? "" : "; " + fault)}));
  }

 private:
  Result<> ReadPath(const std::string& path) {
    std::error_code code;
    fs::path real = fs::canonical(path, code);
    if (code) real = path;  // A pipe, or a missing file, which open() reports.
    if (fs::is_directory(real, code)) {
      root_ = real;
      return ReadFolder(path, real, true);
    }
    const File file = OpenFile(path);
    if (!file) return Naming(path, SystemFailure());
    return ReadOpened({path, real, true}, fileno(file.get()));
  }

  Result<> ReadFolder(const fs::path& shown, const fs::path& real, bool given) {
    std::error_code code;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator at(real, code); !code && at != fs::end(at); at.increment(code)) {
      entries.push_back(*at);
    }
    if (code && given) return Naming(shown, SystemFailure(code));
    if (code) reader_.PassOver({shown}, code.message(), true);
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      RETURN_IF_ERROR(ReadEntry(shown / entry.path().filename(), entry));
    }
    return {};
  }

  Result<> ReadEntry(const fs::path& shown, const fs::directory_entry& entry) {
    std::error_code code;
    const FileName name{shown, entry.path()};
    if (entry.is_symlink(code)) {
      // What a link within the folder leads to is read in its own place.
      const fs::path target = fs::canonical(entry.path(), code);
      if (code || !target.native().starts_with((root_ / "").native())) {
        reader_.PassOver(name, "it is a link that leads outside the folder");
      }
      return {};
    }
    if (entry.is_directory(code)) {
      return shown.filename() == ".git" ? Result<>() : ReadFolder(shown, entry.path(), false);
    }
    if (!entry.is_regular_file(code)) return {};
    if (const File file = OpenFile(name.path)) return ReadOpened(name, fileno(file.get()));
    reader_.PassOver(name, SystemFailure().value().cause, true);
    return {};
  }

  Result<> ReadOpened(const FileName& name, int descriptor) {
    return Naming(name.shown, reader_.Read(name, [&](std::span<char> buffer) -> Result<size_t> {
      const ssize_t bytes = read(descriptor, buffer.data(), buffer.size());
      if (bytes < 0) return SystemFailure();
      const uint64_t before = std::exchange(bytes_, bytes_ + bytes) / kMegabyte;
      if (const uint64_t now = bytes_ / kMegabyte; now != before) {
        progress_(fmt::format("read {} MB; now in {}", now, name.shown));
      }
      return bytes;
    }));
  }

  Reader& reader_;
  const Progress& progress_;
  fs::path root_;
  uint64_t bytes_ = 0;
};

}  // namespace

Result<Dump> Read(std::span<const std::string> paths, const Progress& progress,
                  CaptureReader* capture) {
  Reader reader(capture);
  Walk walk(reader, progress);
  for (const std::string& path : paths) {
    RETURN_IF_ERROR(walk.ReadGiven(path));
    if (paths.size() > 1 && !reader.capture_name().empty()) {
      return Fail({ErrorCode::kUsage,
                   fmt::format("cannot read {} together with other input", reader.capture_name()),
                   "it is a capture, whose verdicts hold only for what it saw",
                   "give --from that one file, and check the rest in a second run"});
    }
  }
  return std::move(reader).Finish();
}

}  // namespace truestatus::dump

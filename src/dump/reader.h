#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "decode/documents.h"
#include "dump/archive.h"
#include "dump/assembly.h"
#include "dump/input.h"
#include "dump/layout.h"
#include "dump/text_stream.h"

namespace truestatus::dump {

struct FileName {
  std::string shown;  // For messages.
  std::string path;   // For recognising the layout.
  // The user named this very file, so a fault in it is an error and not a gap.
  bool given = false;
  std::string archive;  // The one that it lies in, as shown.
};

// Reads files of any packing, encoding and format into one Dump. It opens nothing itself.
class Reader {
 public:
  explicit Reader(CaptureReader* capture = nullptr) : capture_(capture) {}

  Result<> Read(const FileName& name, Source source);
  // For a file that is not read, such as a link: a gap, if objects were meant to be in it.
  void PassOver(const FileName& name, const std::string& cause, bool may_hold_anything = false);

  // How many files have held something of Kubernetes'.
  size_t useful_files() const { return useful_files_; }
  // Why the latest of the files that were meant to hold objects did not.
  const std::string& latest_fault() const { return latest_fault_; }

  // The file that held a capture, if one did.
  const std::string& capture_name() const { return capture_name_; }

  Result<Dump> Finish() &&;

 private:
  // `layers` counts the archives and compressions around `input`.
  Result<> Unpack(const FileName& name, Input& input, Expansion& expansion, size_t layers);
  Result<> ReadPlain(const FileName& name, const Slot& slot, Input& input);
  Result<> TakeRecord(const decode::Piece& piece);
  Result<> EndCapture(const FileName& name, const Result<Surroundings>& read);

  Assembly assembly_;
  std::unique_ptr<decode::DocumentReader> documents_ = decode::DocumentReader::Make();
  size_t useful_files_ = 0;
  std::string latest_fault_;
  CaptureReader* capture_;
  std::string capture_name_;
  std::vector<std::string> dump_files_;  // Those that were meant to hold objects.
};

}  // namespace truestatus::dump

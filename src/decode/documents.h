#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "decode/piece.h"
#include "model/object.h"

namespace truestatus::decode {

enum class Presence : uint8_t {
  kPresent,
  kDeleted,  // A watch event says so.
  // Its grace and its finalizers have run out. That is all that `kubectl get --watch` shows of a
  // deletion.
  kLeaving,
};

enum class Setting : uint8_t { kAlone, kListItem, kWatchEvent };

inline constexpr std::string_view kCaptureKind = "truestatus-capture";

struct FoundObject {
  model::Object object;
  Presence presence = Presence::kPresent;
  Setting setting = Setting::kAlone;
  bool names_its_kind = false;
};

struct FoundList {
  std::optional<model::Kind> kind;  // If it is a typed list of one of ours.
  bool foreign = false;             // It is a typed list of something else.
  std::string resource_version;
  bool continues = false;   // It is one page, and not the last.
  bool open_ended = false;  // Items may have been cut off its end.
};

// What else a document or an item may turn out to be.
enum class Other : uint8_t {
  kUnrelated,      // Nothing of Kubernetes'.
  kForeignObject,  // Not of a built-in kind.
  kSettings,       // It has a kind and no name, as a kubeconfig does.
  kManifest,       // Written by hand, and never stored by a server.
  kServerVersion,  // Its text is the version.
  kFailure,        // The server's Status, or a watch's ERROR; its text is the message.
  kTable,
  kFragment,  // A spec, a status or the like, without its metadata.
  kCapture,   // The first record of one.
};

class DocumentListener {
 public:
  virtual ~DocumentListener() = default;
  virtual void OnObject(FoundObject found) = 0;
  virtual void OnList(const FoundList& list) = 0;  // After its items.
  // Before its kForeignObject.
  virtual void OnCustom(FoundObject /*found*/) {}
  virtual Result<> OnOther(Other what, std::string_view text) = 0;
};

// Works out what saved documents are, and decodes those that we use. It keeps buffers, so reuse it.
class DocumentReader {
 public:
  static std::unique_ptr<DocumentReader> Make();
  virtual ~DocumentReader() = default;

  // Begins a stream. `hint` is the kind that the file's name suggests, for items that have none.
  virtual void Start(DocumentListener& listener, std::optional<model::Kind> hint) = 0;
  virtual Result<> Take(const Piece& piece) = 0;
};

}  // namespace truestatus::decode

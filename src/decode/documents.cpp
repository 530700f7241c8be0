#include "decode/documents.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/json.h"
#include "decode/fields.h"
#include "decode/other_documents.h"
#include "decode/parsed.h"
#include "model/custom.h"

namespace truestatus::decode {
namespace {

// What a list says of itself, before and after its items.
struct Envelope {
  void Add(const Value& members) {
    const auto keep = [](std::string& field, const Value& value) {
      if (value.is_text()) field = value.Text();
    };
    keep(kind, members.Peek("kind"));
    keep(api_version, members.Peek("apiVersion"));
    keep(continue_token, members.Peek("metadata").Peek("continue"));
    if (const Value version = members.Peek("metadata").Peek("resourceVersion")) {
      resource_version = version.Text();
    }
    has_metadata |= static_cast<bool>(members.Peek("metadata"));
  }

  bool typed() const { return kind.ends_with("List") && kind != "List"; }

  std::optional<model::Kind> item_kind() const {
    if (!typed()) return std::nullopt;
    return model::KindOf(std::string_view(kind).substr(0, kind.size() - 4), api_version);
  }

  std::string kind;
  std::string api_version;
  std::string resource_version;
  std::string continue_token;
  bool has_metadata = false;
};

// simdjson does not say where a fault is, but this slower parser stops reading there.
size_t LinesBeforeJsonFault(std::string_view json) {
  std::istringstream stream{std::string(json)};
  if (Json::accept(stream)) return 0;
  stream.clear();
  const auto read = static_cast<size_t>(std::max<std::streamoff>(stream.tellg(), 1));
  return static_cast<size_t>(std::ranges::count(json.substr(0, read - 1), '\n'));
}

bool IsLeaving(const Value& metadata) {
  const Value grace = metadata.Peek("deletionGracePeriodSeconds");
  return grace && grace.Text() == "0" && metadata.Peek("finalizers").size() == 0;
}

class Examiner final : public DocumentReader {
 public:
  void Start(DocumentListener& listener, std::optional<model::Kind> hint) override {
    listener_ = &listener;
    hint_ = hint;
  }

  Result<> Take(const Piece& piece) override {
    const Result<Value> value =
        piece.parsed != nullptr ? piece.parsed->value : parser_.Parse(piece.json, piece.slack);
    if (!value) {
      return MalformedAt(piece.line + LinesBeforeJsonFault(piece.json), value.error().cause);
    }
    value->TakeFault();  // An earlier piece of its batch may have left one.
    open_ended_ = piece.open_ended;
    ahead_ = piece.parsed;
    const Result<> taken = TakeParsed(piece.part, *value);
    return taken ? taken : MalformedAt(piece.line, taken.error().cause);
  }

 private:
  Result<> TakeParsed(Part part, const Value& value) {
    if (part == Part::kWhole) return Examine(value, nullptr);
    if (part == Part::kItem) return Examine(value, &open_list_);
    if (part == Part::kListStart) open_list_ = {};
    open_list_.Add(value);
    if (part == Part::kListStart) return {};
    // YAML has no closing bracket, but kubectl writes a list's kind and metadata after its items.
    const bool unfinished = open_list_.kind.empty()
                                ? !open_list_.has_metadata
                                : std::string_view("Lis").starts_with(open_list_.kind);
    if (!open_list_.api_version.empty() && unfinished) {
      return Malformed("the list is cut off: no 'kind: List' follows its items");
    }
    return EndList(open_list_, open_ended_);
  }

  Result<> Examine(const Value& value, const Envelope* list, std::string_view event_type = "") {
    if (value.is_array()) return ExamineAll(value.Map(std::identity()), list);
    const std::string_view name = value.Peek("kind").PeekText();
    std::optional<model::Kind> kind;
    if (!name.empty()) {
      kind = model::KindOf(name, value.Peek("apiVersion").PeekText());
    } else if (value.Peek("object").is_object() && value.Peek("type").is_text()) {
      const std::string_view type = value.Peek("type").Text();
      return type == "BOOKMARK" ? listener_->OnOther(Other::kForeignObject, "")
                                : Examine(value.Peek("object"), nullptr, type);
    } else if (list != nullptr && list->typed()) {
      kind = list->item_kind();
    } else {
      kind = KindByShape(value);
      // An Endpoints with no addresses has no shape at all.
      const bool bare = value.size() == 1 && value.Peek("metadata").Peek("uid");
      if (!kind && bare && hint_ == model::KindOf("Endpoints")) kind = hint_;
    }
    if (!kind) {
      RETURN_IF_ERROR(TakeCustom(value, list, event_type == "DELETED"));
      return IsUnnamedResource(value) ? listener_->OnOther(Other::kForeignObject, "")
                                      : ExamineOther(value);
    }
    FoundObject found{.names_its_kind = !name.empty()};
    if (list != nullptr) found.setting = Setting::kListItem;
    if (!event_type.empty()) found.setting = Setting::kWatchEvent;
    if (list == nullptr && IsLeaving(value.Peek("metadata"))) found.presence = Presence::kLeaving;
    if (event_type == "DELETED") found.presence = Presence::kDeleted;
    return Decode(value, *kind, std::move(found));
  }

  Result<> Decode(const Value& value, model::Kind kind, FoundObject found) {
    const Value metadata = value.Peek("metadata");
    if (metadata.Peek("resource_version")) {
      return Malformed("its keys are in snake_case, which is not how the API spells them");
    }
    const std::string_view missing =
        found.presence == Presence::kDeleted ? "" : MissingPart(value, kind, open_ended_);
    if (!missing.empty()) {
      const bool stored = metadata.Peek("uid") || metadata.Peek("resourceVersion") ||
                          metadata.Peek("creationTimestamp") || value.Peek("status").size() > 0;
      if (!stored) return listener_->OnOther(Other::kManifest, "");
      return Malformed(fmt::format("{} '{}' has no {}, so it is cut off or was edited", kind->name,
                                   metadata.Peek("name").PeekText(), missing));
    }
    if (open_ended_ && found.setting == Setting::kListItem && !ReachesItsEnd(value, kind)) {
      return listener_->OnOther(Other::kFailure, "its last item may be cut off, and went unread");
    }
    Result<model::Object> object =
        ahead_ != nullptr && ahead_->object ? *std::move(ahead_->object) : ReadObject(value, kind);
    RETURN_IF_ERROR(object);
    found.object = std::move(*object);
    listener_->OnObject(std::move(found));
    return {};
  }

  Result<> TakeCustom(const Value& value, const Envelope* list, bool deleted) {
    const Value metadata = value.Peek("metadata");
    model::KindSighting sighting{.name = std::string(value.Peek("kind").PeekText()),
                                 .api_version = std::string(value.Peek("apiVersion").PeekText()),
                                 .namespaced = metadata.Peek("namespace").is_text()};
    if (sighting.name.empty() && list != nullptr && list->typed()) {
      sighting.name = list->kind.substr(0, list->kind.size() - 4);
      sighting.api_version = list->api_version;
    }
    if (sighting.name.empty() && value.Peek("status").is_object()) sighting.name = "object";
    if (sighting.name.empty() ||
        (metadata.Peek("name").PeekText().empty() && !IsUnnamedResource(value)))
      return {};
    if (sighting.name == "CustomResourceDefinition") NoteDefinedKind(value.Peek("spec"));
    const std::optional<model::Kind> kind = model::AddCustomKind(sighting);
    if (!kind)
      return value.Peek("status").is_object() ? Malformed("it has thousands of kinds") : Result<>();
    Result<model::Object> object = ReadObject(value, *kind, "unnamed");
    RETURN_IF_ERROR(object);
    listener_->OnCustom({*std::move(object), deleted ? Presence::kDeleted : Presence::kPresent});
    return {};
  }

  Result<> ExamineOther(const Value& value) {
    const std::string_view kind = value.Peek("kind").PeekText();
    if (kind == kCaptureKind) return listener_->OnOther(Other::kCapture, "");
    if ((kind == "look" || kind == "end") && value.Peek("now")) {
      return Malformed("this is part of a capture whose first record is missing");
    }
    if (kind == "Table") return listener_->OnOther(Other::kTable, "");
    if (kind == "Status" && value.Peek("status").PeekText() == "Failure") {
      return listener_->OnOther(Other::kFailure, value.Peek("message").Message().view());
    }
    if (IsListDocument(value)) return ExamineWholeList(value);
    if (const std::string version = ServerVersionIn(value); !version.empty()) {
      return listener_->OnOther(Other::kServerVersion, version);
    }
    if (value.Peek("metadata").Peek("name").is_text()) {
      return listener_->OnOther(Other::kForeignObject, "");
    }
    if (!kind.empty() && value.Peek("apiVersion")) return listener_->OnOther(Other::kSettings, "");
    std::vector<Value> resources;
    FindResources(value, resources);
    const Envelope unnamed;
    if (!resources.empty()) return ExamineAll(resources, &unnamed);
    return listener_->OnOther(IsFragment(value) ? Other::kFragment : Other::kUnrelated, "");
  }

  // A list that was not cut: one within another, as `jq -s` makes them, or one with no items.
  Result<> ExamineWholeList(const Value& value) {
    Envelope list;
    list.Add(value);
    const Value items = value.Peek("items");
    if (items && !items.is_array()) return Malformed("'items' should be a list");
    // An empty list is whole if something follows its "items".
    bool has_items = false;
    bool open_ended = std::exchange(open_ended_, false);
    value.ForEachMember([&](std::string_view key, const Value& /*member*/) {
      open_ended &= !std::exchange(has_items, key == "items");
    });
    RETURN_IF_ERROR(ExamineAll(items.Map(std::identity()), &list));
    return EndList(list, open_ended);
  }

  Result<> ExamineAll(const std::vector<Value>& items, const Envelope* list) {
    const bool open_ended = open_ended_;
    for (const Value& item : items) {
      open_ended_ = open_ended && &item == &items.back();
      RETURN_IF_ERROR(Examine(item, list));
    }
    return {};
  }

  Result<> EndList(const Envelope& list, bool open_ended) {
    const std::optional<model::Kind> kind = list.item_kind();
    listener_->OnList({kind, list.typed() && !kind, list.resource_version,
                       !list.continue_token.empty(), open_ended});
    return {};
  }

  Parser parser_;
  DocumentListener* listener_ = nullptr;
  std::optional<model::Kind> hint_;
  Envelope open_list_;
  Parsed* ahead_ = nullptr;  // Of the piece in hand.
  bool open_ended_ = false;
};

}  // namespace

std::unique_ptr<DocumentReader> DocumentReader::Make() { return std::make_unique<Examiner>(); }

}  // namespace truestatus::decode

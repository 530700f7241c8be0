#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/edge.h"
#include "model/object.h"

namespace truestatus::decode {
class Value;
}
namespace truestatus::verify {
class Inquiry;
struct Finding;
struct Nudge;
}  // namespace truestatus::verify
namespace truestatus::explain {
class TreeBuilder;
struct TreeNode;
struct Standing;
}  // namespace truestatus::explain

namespace truestatus::model {

class Table;

// How an object looks in a saved file. Paths have dots between their members.
struct Shape {
  enum class Parts : uint8_t {
    kOther,
    kSpec,
    kStatus,
    kSpecAndStatus,
    kSpecAndStatusThatStartsEmpty,  // It has no counter that is printed at zero.
  };

  Parts parts = Parts::kOther;  // What every stored object has.
  std::string_view last_field;  // What it mostly ends in, so that a cut shows.
  // One that does not name its kind is of this one if it has any of `marks`, and `also`. Of several
  // such kinds, the highest `rank` wins.
  std::vector<std::string_view> marks;
  std::string_view also;
  int rank = 0;
  bool spec_may_be_empty = false;
};

// The name is stable, and has a page in docs/rules/.
struct Rule {
  std::string_view name;
  std::string_view summary;
  bool nudge_helps = true;  // Making the owner look again can end it.
};

struct IncomingEdge {
  Kind from;
  Edge edge;
};

// All that any verb needs of one kind. kinds/describe.h makes them, and says what each part is.
struct Descriptor {
  Kind kind;
  std::function<std::unique_ptr<Table>()> new_table;
  std::function<Object(const decode::Value& object, Meta meta)> read;
  std::string captured;
  Shape shape;

  // The rest is empty unless the kind is judged.
  std::vector<Edge> edges;
  std::vector<Rule> rules;
  std::function<void(const ObjectKey& unit, verify::Inquiry&)> judge;
  std::function<explain::TreeNode(explain::TreeBuilder&, const ObjectKey&)> explain;
  std::function<explain::Standing(explain::TreeBuilder&, const ObjectKey&)> standing;
  std::function<std::vector<verify::Nudge>(const verify::Finding&, const Cluster&)> nudges;
  std::function<std::string(const ObjectKey& object, const ObjectKey& wrong, const Cluster&)>
      effect;
  std::string controller;
  bool can_contradict_itself = false;

  std::vector<IncomingEdge> incoming;  // The registry fills it.
  std::string definition;              // Of a custom kind, as JSON.
};

// Every kind, in the order of AllKinds. kinds/registry.cpp defines both.
std::span<const Descriptor> Registry();
const Descriptor& DescriptorOf(Kind kind);

// Whether it has a kOwns edge.
bool OwnsOthers(Kind kind);

}  // namespace truestatus::model

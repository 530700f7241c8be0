#include "node/cri.h"

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace truestatus::node::cri {
namespace {

using protozero::pbf_wire_type;

// A protobuf message, by the numbers of its fields. A field of another wire type than is asked for
// reads as unset, and is never misread. Malformed bytes throw a protozero::exception.
class Message {
 public:
  explicit Message(protozero::data_view bytes) : bytes_(bytes) {
    for (protozero::pbf_reader reader(bytes); reader.next();) {
      const uint32_t field = reader.tag();
      if (field < kFields && reader.has_wire_type(pbf_wire_type::length_delimited)) {
        views_[field] = reader.get_view();
      } else if (field < kFields && reader.has_wire_type(pbf_wire_type::varint)) {
        numbers_[field] = reader.get_int64();
      } else {
        reader.skip();
      }
    }
  }

  std::string Text(uint32_t field) const {
    return views_[field].empty() ? "" : views_[field].to_string();
  }
  Message Part(uint32_t field) const { return Message(views_[field]); }
  int32_t Number(uint32_t field) const { return static_cast<int32_t>(numbers_[field]); }
  Moment When(uint32_t field) const { return Moment(std::chrono::nanoseconds(numbers_[field])); }
  State StateIn(uint32_t field) const {
    return State(std::min<uint64_t>(numbers_[field], static_cast<uint64_t>(State::kUnknown)));
  }

  // What `read` makes of each message in a repeated field.
  template <typename Read>
  auto Each(uint32_t field, Read read) const {
    // Tiny items would otherwise turn a reply of legal size into gigabytes.
    constexpr size_t kMostItems = 50000;
    std::vector<decltype(read(*this))> items;
    for (protozero::pbf_reader reader(bytes_);
         reader.next(field, pbf_wire_type::length_delimited);) {
      if (items.size() == kMostItems) throw protozero::exception();
      items.push_back(read(Message(reader.get_view())));
    }
    return items;
  }

 private:
  static constexpr uint32_t kFields = 12;  // We read none beyond.

  protozero::data_view bytes_;
  std::array<protozero::data_view, kFields> views_{};
  std::array<int64_t, kFields> numbers_{};
};

std::string Required(std::string text) {
  if (text.empty()) throw protozero::exception();
  return text;
}

// PodSandbox and PodSandboxStatus begin alike.
Sandbox ReadSandbox(const Message& sandbox) {
  return {.id = Required(sandbox.Text(1)),
          .pod_uid = sandbox.Part(2).Text(2),
          .ready = sandbox.Number(3) == 0,
          .created = sandbox.When(4)};
}

Sandbox ReadSandboxStatus(const Message& status) {
  Sandbox sandbox = ReadSandbox(status);
  const Message network = status.Part(5);
  sandbox.ips = network.Each(2, [](const Message& additional) { return additional.Text(1); });
  sandbox.ips.insert(sandbox.ips.begin(), network.Text(1));
  std::erase(sandbox.ips, "");
  return sandbox;
}

Container ReadListedContainer(const Message& container) {
  return {.id = Required(container.Text(1)),
          .sandbox_id = container.Text(2),
          .name = container.Part(3).Text(1),
          .state = container.StateIn(6),
          .created = container.When(7)};
}

Container ReadContainerStatus(const Message& status) {
  return {.id = Required(status.Text(1)),
          .attempt = status.Part(2).Number(2),
          .state = status.StateIn(3),
          .created = status.When(4),
          .started = StampOf(status.When(5)),
          .finished = StampOf(status.When(6)),
          .exit_code = status.Number(7),
          .image = status.Part(8).Text(1),
          .image_ref = status.Text(9),
          .reason = status.Text(10),
          .message = status.Text(11)};
}

template <typename Read>
auto Parse(std::string_view response, Read read)
    -> std::optional<std::invoke_result_t<Read, Message>> try {
  return read(Message({response.data(), response.size()}));
} catch (const protozero::exception&) {
  return std::nullopt;
}

}  // namespace

std::string StatusRequest(const std::string& id) {
  std::string request;
  protozero::pbf_writer(request).add_string(1, id);
  return request;
}

std::optional<std::string> ParseRuntimeName(std::string_view version_response) {
  return Parse(version_response, [](const Message& version) { return Required(version.Text(2)); });
}

std::optional<std::vector<Sandbox>> ParseSandboxList(std::string_view response) {
  return Parse(response, [](const Message& list) { return list.Each(1, ReadSandbox); });
}

std::optional<Sandbox> ParseSandboxStatus(std::string_view response) {
  return Parse(response, [](const Message& reply) { return ReadSandboxStatus(reply.Part(1)); });
}

std::optional<std::vector<Container>> ParseContainerList(std::string_view response) {
  return Parse(response, [](const Message& list) { return list.Each(1, ReadListedContainer); });
}

std::optional<Container> ParseContainerStatus(std::string_view response) {
  return Parse(response, [](const Message& reply) { return ReadContainerStatus(reply.Part(1)); });
}

}  // namespace truestatus::node::cri

#include "node/cri.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace truestatus::node::cri {
namespace {

using Reader = protozero::pbf_reader;

// A field is matched with its wire type, so that one of another type is skipped, never misread.
constexpr uint32_t Bytes(uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}
constexpr uint32_t Number(uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}

std::string StringField(Reader message, uint32_t field) {
  return message.next(field, protozero::pbf_wire_type::length_delimited) ? message.get_string()
                                                                         : "";
}

Moment ReadMoment(Reader& message) { return Moment(std::chrono::nanoseconds(message.get_int64())); }

State ReadState(Reader& message) {
  const uint64_t state = message.get_uint64();
  return state <= static_cast<uint64_t>(State::kExited) ? static_cast<State>(state)
                                                        : State::kUnknown;
}

std::vector<std::string> ReadAddresses(Reader network) {
  std::vector<std::string> ips;
  while (network.next()) {
    switch (network.tag_and_type()) {
      case Bytes(1):
        ips.push_back(network.get_string());
        break;
      case Bytes(2):
        ips.push_back(StringField(network.get_message(), 1));
        break;
      default:
        network.skip();
    }
  }
  std::erase(ips, "");
  return ips;
}

// PodSandbox and PodSandboxStatus begin alike, and part ways at field 5.
template <bool kIsStatus>
Sandbox ReadSandbox(Reader message) {
  Sandbox sandbox;
  while (message.next()) {
    if (kIsStatus && message.tag_and_type() == Bytes(5)) {
      sandbox.ips = ReadAddresses(message.get_message());
      continue;
    }
    switch (message.tag_and_type()) {
      case Bytes(1):
        sandbox.id = message.get_string();
        break;
      case Bytes(2):
        sandbox.pod_uid = StringField(message.get_message(), 2);
        break;
      case Number(3):
        sandbox.ready = message.get_uint64() == 0;
        break;
      case Number(4):
        sandbox.created = ReadMoment(message);
        break;
      default:
        message.skip();
    }
  }
  return sandbox;
}

void ReadMetadata(Reader metadata, Container& container) {
  container.name = StringField(metadata, 1);
  if (metadata.next(2, protozero::pbf_wire_type::varint)) container.attempt = metadata.get_int32();
}

Container ReadListedContainer(Reader message) {
  Container container;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Bytes(1):
        container.id = message.get_string();
        break;
      case Bytes(2):
        container.sandbox_id = message.get_string();
        break;
      case Bytes(3):
        ReadMetadata(message.get_message(), container);
        break;
      case Number(6):
        container.state = ReadState(message);
        break;
      case Number(7):
        container.created = ReadMoment(message);
        break;
      default:
        message.skip();
    }
  }
  return container;
}

Container ReadContainerStatus(Reader message) {
  Container container;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Bytes(1):
        container.id = message.get_string();
        break;
      case Bytes(2):
        ReadMetadata(message.get_message(), container);
        break;
      case Number(3):
        container.state = ReadState(message);
        break;
      case Number(4):
        container.created = ReadMoment(message);
        break;
      case Number(5):
        container.started = StampOf(ReadMoment(message));
        break;
      case Number(6):
        container.finished = StampOf(ReadMoment(message));
        break;
      case Number(7):
        container.exit_code = message.get_int32();
        break;
      case Bytes(8):
        container.image = StringField(message.get_message(), 1);
        break;
      case Bytes(9):
        container.image_ref = message.get_string();
        break;
      case Bytes(10):
        container.reason = message.get_string();
        break;
      case Bytes(11):
        container.message = message.get_string();
        break;
      default:
        message.skip();
    }
  }
  return container;
}

// Every response holds its items, or its one status, in field 1.
template <typename Item>
std::optional<std::vector<Item>> ReadItems(std::string_view response, Item (*read)(Reader)) {
  // Tiny items would otherwise turn a reply of legal size into gigabytes.
  constexpr size_t kMostItems = 50000;
  std::vector<Item> items;
  try {
    Reader message(response.data(), response.size());
    while (message.next(1, protozero::pbf_wire_type::length_delimited)) {
      items.push_back(read(message.get_message()));
      if (items.back().id.empty() || items.size() > kMostItems) return std::nullopt;
    }
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
  return items;
}

template <typename Item>
std::optional<Item> ReadOnlyItem(std::string_view response, Item (*read)(Reader)) {
  std::optional<std::vector<Item>> items = ReadItems(response, read);
  if (!items || items->size() != 1) return std::nullopt;
  return std::move(items->front());
}

}  // namespace

std::string StatusRequest(const std::string& id) {
  std::string request;
  protozero::pbf_writer(request).add_string(1, id);
  return request;
}

std::optional<std::string> ParseRuntimeName(std::string_view version_response) {
  try {
    std::string name = StringField(Reader(version_response.data(), version_response.size()), 2);
    return name.empty() ? std::nullopt : std::optional(std::move(name));
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

std::optional<std::vector<Sandbox>> ParseSandboxList(std::string_view response) {
  return ReadItems(response, ReadSandbox<false>);
}

std::optional<Sandbox> ParseSandboxStatus(std::string_view response) {
  return ReadOnlyItem(response, ReadSandbox<true>);
}

std::optional<std::vector<Container>> ParseContainerList(std::string_view response) {
  return ReadItems(response, ReadListedContainer);
}

std::optional<Container> ParseContainerStatus(std::string_view response) {
  return ReadOnlyItem(response, ReadContainerStatus);
}

}  // namespace truestatus::node::cri

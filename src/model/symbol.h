#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace truestatus::model {

// An immutable string in four bytes. Equal strings are stored once, so comparing is cheap, and the
// storage is reused when the last Symbol for it goes. Safe to use from several threads.
class Symbol {
 public:
  // Longer text is cut. No object that an API server accepts comes near it.
  static constexpr size_t kLongest = (size_t{1} << 22U) - 16;

  Symbol() = default;
  explicit Symbol(std::string_view text);
  Symbol(const Symbol& other) : handle_(other.handle_) {
    if (handle_ != 0) Retain();
  }
  Symbol(Symbol&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Symbol& operator=(Symbol other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Symbol() {
    if (handle_ != 0) Release();
  }

  std::string_view view() const;
  std::string str() const { return std::string(view()); }
  bool empty() const { return handle_ == 0; }
  // Unique among the Symbols that are alive. It says nothing about order.
  uint32_t id() const { return handle_; }

  bool operator==(const Symbol& other) const = default;
  bool operator==(std::string_view text) const { return view() == text; }

  // How many distinct strings are alive.
  static size_t Population();

 private:
  void Retain() const;
  void Release() const;

  uint32_t handle_ = 0;
};

// Whether a support tool has blanked out some of this text. Such a value is unknown.
inline bool IsRedacted(std::string_view text) { return text.find("***") != std::string_view::npos; }

}  // namespace truestatus::model

template <>
struct std::hash<truestatus::model::Symbol> {
  size_t operator()(const truestatus::model::Symbol& symbol) const noexcept { return symbol.id(); }
};

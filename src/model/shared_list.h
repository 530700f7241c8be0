#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace truestatus::model {

// A short list in the room of one pointer. Copies share their elements until one is changed, so
// access that is not const makes the list its own first.
template <typename T>
class SharedList {
 public:
  SharedList() = default;
  SharedList(std::initializer_list<T> elements) : SharedList(std::span(elements)) {}
  explicit SharedList(std::span<const T> elements) {
    if (elements.empty()) return;
    header_ = new (::operator new(sizeof(Header) + elements.size_bytes()))
        Header{1, static_cast<uint32_t>(elements.size())};
    std::uninitialized_copy(elements.begin(), elements.end(), Elements());
  }
  SharedList(const SharedList& other) : header_(other.header_) {
    if (header_ != nullptr) ++header_->users;
  }
  SharedList(SharedList&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  SharedList& operator=(SharedList other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~SharedList() {
    if (header_ == nullptr || --header_->users > 0) return;
    std::destroy_n(Elements(), size());
    ::operator delete(header_);
  }

  size_t size() const { return header_ == nullptr ? 0 : header_->size; }
  bool empty() const { return header_ == nullptr; }
  const T* begin() const { return Elements(); }
  const T* end() const { return Elements() + size(); }
  const T& operator[](size_t at) const { return begin()[at]; }
  const T& front() const { return *begin(); }

  T* begin() {
    if (header_ != nullptr && header_->users > 1) *this = SharedList(std::span(Elements(), size()));
    return Elements();
  }
  T* end() { return begin() + size(); }
  T& operator[](size_t at) { return begin()[at]; }
  T& front() { return *begin(); }
  T& back() { return *(end() - 1); }
  void clear() { *this = SharedList(); }
  void push_back(T element) {
    std::vector<T> longer(Elements(), Elements() + size());
    longer.push_back(std::move(element));
    *this = SharedList(longer);
  }

 private:
  // The elements follow it, in the same allocation.
  struct Header {
    std::atomic<uint32_t> users;
    uint32_t size;
  };
  static_assert(alignof(T) <= sizeof(Header));

  T* Elements() const { return header_ == nullptr ? nullptr : reinterpret_cast<T*>(header_ + 1); }

  Header* header_ = nullptr;
};

}  // namespace truestatus::model

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bowhead {

// Immutable bytes, shared by reference. A slice keeps its whole buffer alive.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const void> owner, std::string_view view)
      : owner_(std::move(owner)), view_(view) {}
  explicit Bytes(std::string text) {
    auto owner = std::make_shared<const std::string>(std::move(text));
    view_ = *owner;
    owner_ = std::move(owner);
  }

  std::string_view view() const { return view_; }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }

  // `part` must lie within view().
  Bytes Slice(std::string_view part) const { return {owner_, part}; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view view_;
};

// A byte string in pieces, so that framing a payload does not copy it.
using Rope = std::vector<Bytes>;

size_t SizeOf(const Rope& rope);
// Copies only if there are several pieces.
Bytes Flatten(const Rope& rope);

std::string ToHex(std::string_view bytes);
// Throws InvalidInput.
std::string FromHex(std::string_view hex);

}  // namespace bowhead

// A view of one part of a case's JSON, in which a missing field has a default.
#pragma once

#include "mlir/Support/LLVM.h"
#include "llvm/Support/JSON.h"

namespace adapter {
using namespace mlir;

class Node {
public:
  Node(const llvm::json::Value *json = nullptr) : json(json) {}

  Node operator[](StringRef field) const {
    const llvm::json::Object *object = json ? json->getAsObject() : nullptr;
    return object ? object->get(field) : nullptr;
  }

  bool isMissing() const { return !json; }
  /// Whether it is neither missing nor null.
  explicit operator bool() const { return json && !json->getAsNull(); }

  StringRef text(StringRef otherwise = "") const {
    return json ? json->getAsString().value_or(otherwise) : otherwise;
  }
  int64_t integer(int64_t otherwise = 0) const {
    return json ? json->getAsInteger().value_or(otherwise) : otherwise;
  }
  bool flag(bool otherwise = false) const {
    return json ? json->getAsBoolean().value_or(otherwise) : otherwise;
  }

  std::vector<Node> items() const {
    std::vector<Node> found;
    if (const llvm::json::Array *array = json ? json->getAsArray() : nullptr)
      for (const llvm::json::Value &item : *array)
        found.push_back(&item);
    return found;
  }

  SmallVector<StringRef> texts() const {
    SmallVector<StringRef> found;
    for (Node item : items())
      found.push_back(item.text());
    return found;
  }

  std::vector<std::pair<StringRef, Node>> entries() const {
    std::vector<std::pair<StringRef, Node>> found;
    if (const llvm::json::Object *object = json ? json->getAsObject() : nullptr)
      for (const auto &entry : *object)
        found.emplace_back(entry.first, &entry.second);
    return found;
  }

private:
  const llvm::json::Value *json;
};

/// Thrown when a part of a case names nothing. MLIR is built without
/// exceptions, so it is always caught before control returns to a driver.
struct Unresolved {};

template <typename T> T present(T found) {
  if (!found)
    throw Unresolved();
  return found;
}

template <typename Range> decltype(auto) item(Range &&range, int64_t index) {
  present(0 <= index && index < std::distance(range.begin(), range.end()));
  return *std::next(range.begin(), index);
}

} // namespace adapter

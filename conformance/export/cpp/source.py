"""Pieces of C++ text: literals, blocks, and the helpers that exported code may call."""

from __future__ import annotations

import re
from collections.abc import Iterable

Lines = list[str]


def literal(text: str) -> str:
    return '"' + "".join(map(_escaped, text.encode())) + '"'


def _escaped(byte: int) -> str:
    if chr(byte) in '"\\?':
        return f"\\{chr(byte)}"
    return chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"


def raw_literal(text: str) -> str:
    delimiter, attempts = "mlir", 0
    while f'){delimiter}"' in text:
        attempts += 1
        delimiter = f"mlir{attempts}"
    return f'R"{delimiter}(\n{text}\n){delimiter}"'


def comment(lines: Iterable[str]) -> Lines:
    """No character ends the comment early, and no backslash carries it on to the next line."""
    plain = (re.sub(r"[^ -~]", lambda found: ascii(found[0])[1:-1], line) for line in lines)
    return [re.sub(r"(\\|\?\?/)$", r"\1.", f"// {line}".rstrip()) for line in plain]


def boolean(value: bool) -> str:
    return str(value).lower()


def camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in re.split(r"[._-]", name))


def listed(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def block(head: str, body: Iterable[str], tail: str = "") -> Lines:
    return [f"{head} {{", *(f"  {line}" if line else "" for line in body), f"}}{tail}"]


HELPERS = {
    "type": "Type type(StringRef text) { return parseType(text, context); }",
    "attr": "Attribute attr(StringRef text) { return parseAttribute(text, context); }",
    "findOp": """\
Operation *findOp(Operation *top, StringRef id) {
  Location wanted = NameLoc::get(StringAttr::get(context, id));
  Operation *found = nullptr;
  top->walk([&](Operation *op) { found = op->getLoc() == wanted ? op : found; });
  return found;
}""",
    "propertiesOf": """\
NamedAttrList propertiesOf(Operation *op) {
  return cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
}""",
    "setProperties": """\
void setProperties(Operation *op, NamedAttrList list) {
  bool none = list.empty() && !op->isRegistered();
  (void)op->setPropertiesFromAttribute(none ? nullptr : list.getDictionary(context),
                                       [op] { return op->emitError(); });
}""",
    "attrOrProperty": """\
Attribute attrOrProperty(Operation *op, StringRef name) {
  auto properties = cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  return op->hasAttr(name) || !properties ? op->getAttr(name) : properties.get(name);
}""",
    "blockAt": "Block *blockAt(Region &region, int n) { return &*std::next(region.begin(), n); }",
    "join": """\
SmallVector<Value> join(ArrayRef<ValueRange> groups) {
  SmallVector<Value> all;
  for (ValueRange group : groups)
    llvm::append_range(all, group);
  return all;
}""",
    "announce": """\
void announce(StringRef pattern, Operation *op, ValueRange adaptor) {
  llvm::outs() << "pattern " << pattern << " on " << op->getName() << ", given (";
  llvm::interleaveComma(adaptor, llvm::outs(), [](Value value) {
    auto cast = value.getDefiningOp<UnrealizedConversionCastOp>();
    auto internal = [](NamedAttribute each) { return each.getName().strref().starts_with("__"); };
    bool ofDriver = cast && llvm::all_of(cast->getAttrs(), internal);
    llvm::outs() << (ofDriver ? "cast to " : "") << value.getType();
  });
  llvm::outs() << ")\\n";
}""",
    "joinTypes": """\
SmallVector<Type> joinTypes(ArrayRef<TypeRange> groups) {
  SmallVector<Type> all;
  for (TypeRange group : groups)
    llvm::append_range(all, group);
  return all;
}""",
    "onlyUser": """\
Operation *onlyUser(Operation *op) {
  SmallVector<Operation *> users(op->getUsers());
  return !users.empty() && llvm::all_equal(users) ? users.front() : nullptr;
}""",
    "overlap": """\
bool overlap(ValueRange left, ValueRange right) {
  return llvm::any_of(left, [&](Value value) { return llvm::is_contained(right, value); });
}""",
    "unused": """\
bool unused(ValueRange values) {
  return llvm::all_of(values, [](Value value) { return value.use_empty(); });
}""",
    "convertible": """\
bool convertible(TypeRange types) {
  SmallVector<Type> result;
  return succeeded(converter->convertTypes(types, result));
}""",
    "converted": """\
SmallVector<Type> converted(TypeRange types) {
  SmallVector<Type> result;
  (void)converter->convertTypes(types, result);
  return result;
}""",
    "convertedSizes": """\
SmallVector<size_t> convertedSizes(TypeRange types) {
  return llvm::map_to_vector(types, [](Type each) { return converted(each).size(); });
}""",
    "sizesOf": """\
SmallVector<size_t> sizesOf(ArrayRef<SmallVector<Value>> groups) {
  return llvm::map_to_vector(groups, [](ValueRange group) { return group.size(); });
}""",
    "asGroups": """\
template <typename Range> SmallVector<SmallVector<Value>> asGroups(Range &&range) {
  SmallVector<SmallVector<Value>> groups;
  for (auto each : range)
    groups.emplace_back(ValueRange(each));
  return groups;
}""",
    "regroup": """\
SmallVector<SmallVector<Value>> regroup(ValueRange values, ArrayRef<size_t> sizes) {
  SmallVector<SmallVector<Value>> groups;
  for (size_t size : sizes) {
    groups.emplace_back(values.take_front(size));
    values = values.drop_front(size);
  }
  return groups;
}""",
    "argumentsAreLegal": """\
bool argumentsAreLegal(Operation *op) {
  return llvm::all_of(op->getRegions(), [](Region &each) { return converter->isLegal(&each); });
}""",
}
"""Each calls only those before it."""


def helpers_for(code: str) -> Lines:
    needed: Lines = []
    for name, helper in reversed(HELPERS.items()):
        if re.search(rf"(?<![\w.>]){name}\(", code):
            needed.insert(0, helper)
            code += helper
    return needed

"""Pieces of C++ text: literals, blocks, and the helpers that exported code may call."""

from __future__ import annotations

import re
from collections.abc import Iterable

from conformance.implementations.adapters.mlir.build import SOURCES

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
    """Escapes what would end a line comment early, or carry it on to the next line."""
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


def _definitions(header: str) -> dict[str, str]:
    """Each top-level struct and inline function of the header, with its comment, by its name."""
    code = re.sub(r"(?m)^.*// (Not exported\.|clang-format \w+)\n", "", header)
    head = r"(?:// .*\n)*(?:template .*?>\s)?(?:struct |inline [\w *]+?\b(?=\w+\())(\w+)"
    found = re.finditer(rf"(?m)^{head}(?s:.*?)^}};?$", code)
    return {each[1]: each[0] for each in found}


SHARED = _definitions((SOURCES / "Ops.h").read_text(encoding="utf-8"))
"""The definitions that a reproducer shares with the adapter."""

HELPERS = {
    **{name: code for name, code in SHARED.items() if "KINDS" not in code},
    "type": "Type type(StringRef text) { return parseType(text, context); }",
    "attr": "Attribute attr(StringRef text) { return parseAttribute(text, context); }",
    "findOp": """\
Operation *findOp(Operation *top, StringRef id) {
  Location wanted = NameLoc::get(StringAttr::get(context, id));
  Operation *found = nullptr;
  top->walk([&](Operation *op) { found = op->getLoc() == wanted ? op : found; });
  return found;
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
  std::string given;
  llvm::raw_string_ostream out(given);
  llvm::interleaveComma(adaptor, out, [&](Value value) {
    auto cast = value.getDefiningOp<UnrealizedConversionCastOp>();
    auto internal = [](NamedAttribute each) { return each.getName().strref().starts_with("__"); };
    bool ofDriver = cast && llvm::all_of(cast->getDiscardableAttrDictionary(), internal);
    out << (ofDriver ? "cast to " : "") << value.getType();
  });
  say("pattern " + pattern + " on " + op->getName().getStringRef() + ", given (" + given + ")");
}""",
    "printed": """\
std::string printed(Operation *op) {
  std::string text;
  llvm::raw_string_ostream out(text);
  op->print(out << "\\n", OpPrintingFlags().printGenericOpForm());
  return text;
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
template <typename Range> bool convertible(TypeConverter *by, Range range) {
  SmallVector<Type> result;
  return succeeded(by->convertTypes(range, result));
}""",
    "converted": """\
template <typename Range> SmallVector<Type> converted(TypeConverter *by, Range range) {
  SmallVector<Type> result;
  (void)by->convertTypes(range, result);
  return result;
}""",
    "convertedSizes": """\
template <typename Range> SmallVector<size_t> convertedSizes(TypeConverter *by, Range range) {
  return llvm::map_to_vector(range, [by](auto each) {
    SmallVector<Type> result;
    (void)by->convertType(each, result);
    return result.size();
  });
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
    "signatureIsLegal": """\
bool signatureIsLegal(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return !function || converter->isSignatureLegal(cast<FunctionType>(function.getFunctionType()));
}""",
}
"""Definitions that go into a reproducer only if its code uses them. Each uses only earlier ones."""


def helpers_for(code: str) -> Lines:
    """The helpers that the code uses, directly or through another, in the order of `HELPERS`."""
    needed: Lines = []
    for name, helper in reversed(HELPERS.items()):
        use = "[<,>(]" if name[0].isupper() else r"\("  # A class, or a function.
        if re.search(rf"(?<![\w.>]){name}{use}", code):
            needed.insert(0, helper)
            code += helper
    return needed

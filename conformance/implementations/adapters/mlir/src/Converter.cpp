// Builds a type converter from its description in a case.

#include "Matcher.h"
#include "Release.h"

namespace adapter {

static Types parseTypes(Session &session, Node texts) {
  Types types;
  for (StringRef text : texts.texts())
    types.push_back(session.type(text));
  return types;
}

static void addTable(Session &session, Node table, TypeConverter &converter) {
  DenseMap<Type, std::optional<Types>> rules;
  for (auto [from, to] : table.entries())
    rules[session.type(from)] =
        to ? std::optional(parseTypes(session, to)) : std::nullopt;
  converter.addConversion(
      [rules](Type type,
              SmallVectorImpl<Type> &results) -> std::optional<LogicalResult> {
        auto rule = rules.find(type);
        if (rule == rules.end())
          results.push_back(type);
        else if (rule->second)
          results.append(*rule->second);
        else
          return failure();
        return success();
      });
}

static void addRule(Session &session, Node rule, TypeConverter &converter) {
  auto convert =
      [from = session.type(rule["type"].text()),
       to = parseTypes(session, rule["to"]),
       result = rule["result"].text("succeeds")](
          Type type,
          SmallVectorImpl<Type> &results) -> std::optional<LogicalResult> {
    if (type != from || result == "declines")
      return std::nullopt;
    if (result == "succeeds")
      results.append(to);
    return success(result == "succeeds");
  };
  if (!rule["only"])
    return converter.addConversion(std::move(convert));
  bool arguments = rule["only"].text() == "arguments";
  release::addValueConversion(
      converter, [=](Value value, SmallVectorImpl<Type> &results) {
        bool chosen = isa<BlockArgument>(value) == arguments;
        return chosen ? convert(value.getType(), results) : std::nullopt;
      });
}

/// Returns a callback that builds an op called `name`, or declines.
static auto materializer(Session &session, Node given, StringRef name) {
  return [declines = parseTypes(session, given["declines"]),
          mark = given["mark"].text(),
          name](OpBuilder &builder, TypeRange types, ValueRange inputs,
                Location location, Type original) -> Values {
    for (Type type : types)
      if (llvm::is_contained(declines, type))
        return {};
    OperationState state(location, name, inputs, types);
    if (!mark.empty())
      state.addAttribute(mark, builder.getUnitAttr());
    if (original)
      state.addAttribute("original", TypeAttr::get(original));
    return Values(builder.create(state)->getResults());
  };
}

static void addSources(Session &session, Node given, TypeConverter &converter) {
  if (!given)
    return;
  addSources(session, given["otherwise"], converter);
  release::addSourceMaterialization(
      converter,
      [build = materializer(session, given, "lo.source")](
          OpBuilder &builder, Type type, ValueRange inputs, Location loc) {
        Values built = build(builder, type, inputs, loc, Type());
        return built.empty() ? Value() : built.front();
      });
}

static void addTargets(Session &session, Node given, TypeConverter &converter) {
  if (!given)
    return;
  addTargets(session, given["otherwise"], converter);
  release::addTargetMaterialization(converter,
                                    materializer(session, given, "lo.target"));
}

/// MLIR asks the callback that was added last first.
static void fill(Session &session, Node given, TypeConverter &converter) {
  addTable(session, given["rules"], converter);
  std::vector<Node> rules = given["first"].items();
  for (Node rule : llvm::reverse(rules))
    addRule(session, rule, converter);
  addSources(session, given["source"], converter);
  addTargets(session, given["target"], converter);
}

void buildConverters(Run &run) {
  fill(run.session, run.input["converter"], run.converter);
  for (Node pattern : run.input["patterns"].items())
    if (Node own = pattern["own_converter"])
      fill(run.session, own, run.ownConverters[pattern["name"].text()]);
}

TypeConverter &Run::converterOf(Node pattern) {
  auto own = ownConverters.find(pattern["name"].text());
  return own == ownConverters.end() ? converter : own->second;
}

} // namespace adapter

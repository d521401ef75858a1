// A verifier-only adapter that needs no MLIR parser. It follows docs/protocol.md, and the
// sections "Ops" and "Valid IR" of docs/cases.md.
//
//     mlir-conformance run --impl "cmd:node examples/verifier.js"

"use strict";

const readline = require("node:readline");

// ---- The ops. A count that is not listed is free, but for regions and successors it is 0.

const ANY = null;
const TERMINATOR = { terminator: true, results: 0 };
const KINDS = {
  op: {},
  pure: {},
  copy: {},
  source: {},
  target: {},
  const: { operands: 0, results: 1, check: hasValue },
  add: { operands: 2, results: 1 },
  func: { regions: ANY, isolated: true, check: matchesFunctionType },
  scope: { regions: ANY },
  graph: { regions: ANY, graph: true },
  yield: TERMINATOR,
  br: { ...TERMINATOR, successors: 1, check: (op) => passes(op, 0, op.operands) },
  cond_br: { ...TERMINATOR, successors: 2, check: passesSegments },
  jump: { ...TERMINATOR, successors: ANY },
};
const CONTAINER = { operands: 0, results: 0, regions: 1, isolated: true };
const OPS = new Map([
  ["builtin.module", { ...CONTAINER, graph: true, check: hasPlainBody }],
  ["func.func", { ...CONTAINER, check: isFunction }],
  ["builtin.unrealized_conversion_cast", { check: (op) => op.results.length > 0 }],
]);
for (const dialect of ["hi", "mid", "lo"])
  for (const [kind, traits] of Object.entries(KINDS)) OPS.set(`${dialect}.${kind}`, traits);
const UNREGISTERED = { unregistered: true, regions: ANY, successors: ANY };

const typesOf = (values) => values.map((value) => value.type).join(", ");

function hasValue(op) {
  return /^-?\d+ : i32$/.test(op.properties.value);
}

function matchesFunctionType(op) {
  const [declared, entry] = [op.properties.function_type, op.regions[0]?.[0]];
  return !declared || !entry || declared.startsWith(`(${typesOf(entry.arguments)}) -> `);
}

function isFunction(op) {
  return op.properties.sym_name && op.properties.function_type && matchesFunctionType(op);
}

function hasPlainBody(op) {
  return op.regions[0].length === 1 && op.regions[0][0].arguments.length === 0;
}

function passes(op, successor, values) {
  return typesOf(values) === typesOf(op.successors[successor].arguments);
}

function passesSegments(op) {
  const sizes = /^array<i32: (\d+), (\d+), (\d+)>$/.exec(op.attributes.segments);
  if (!sizes) return false;
  const [condition, first, second] = sizes.slice(1).map(Number);
  return (
    condition + first + second === op.operands.length &&
    passes(op, 0, op.operands.slice(condition, condition + first)) &&
    passes(op, 1, op.operands.slice(condition + first))
  );
}

// ---- The tree, with numbers and positions turned into links.

/** Links the tree in place, and returns its ops in preorder. */
function link(top) {
  const ops = [];
  const values = new Map();
  const define = (value, block, op) => values.set(value.number, { ...value, block, op });
  const visit = (op, block, position) => {
    Object.assign(op, { block, position, traits: OPS.get(op.name) ?? UNREGISTERED });
    op.successors = op.successors.map((index) => block.region[index]);
    op.results.forEach((result) => define(result, block, op));
    ops.push(op);
    for (const region of op.regions)
      for (const inner of region) {
        Object.assign(inner, { region, parent: op });
        inner.arguments.forEach((argument) => define(argument, inner, null));
        inner.ops.forEach((nested, index) => visit(nested, inner, index));
      }
  };
  visit(top, null, 0);
  for (const op of ops) op.operands = op.operands.map((number) => values.get(number));
  return ops;
}

/** The block, then each block around it. */
function* outwards(block) {
  for (; block; block = block.parent.block) yield block;
}

function inGraphRegion({ parent, region }) {
  return region.length === 1 && (parent.traits.graph || parent.traits.unregistered);
}

function isReachable(block, avoiding = null) {
  const reached = new Set([block.region[0]]);
  for (const each of reached)
    if (each !== avoiding) each.ops.at(-1)?.successors.forEach((next) => reached.add(next));
  return reached.has(block);
}

// ---- The rules. Each returns the op to blame, if any.

function hasShape(op) {
  const counts = { operands: ANY, results: ANY, regions: 0, successors: 0, ...op.traits };
  const parts = ["operands", "results", "regions", "successors"];
  const counted = parts.every((part) => counts[part] === ANY || counts[part] === op[part].length);
  return counted && (!op.traits.check || op.traits.check(op));
}

function redefinesSymbol({ block, position, properties: { sym_name } }) {
  return sym_name && block.ops.slice(0, position).some((op) => op.properties.sym_name === sym_name);
}

function structure(op) {
  const mustBeLast = op.traits.terminator || op.successors.length > 0;
  if (!hasShape(op) || (mustBeLast && op !== op.block.ops.at(-1))) return op;
  if (op.traits.graph && op.regions.some((region) => region.length > 1)) return op;
  if (op.block?.parent.name === "builtin.module" && redefinesSymbol(op)) return op;
  for (const block of op.regions.flat()) {
    const last = block.ops.at(-1);
    if (last?.successors.includes(block.region[0])) return op;
    const ends = last?.traits.terminator || last?.traits.unregistered;
    if (!ends && !inGraphRegion(block)) return last ?? op;
  }
}

function isolation(op) {
  const fence = [...outwards(op.block)].find((block) => block.parent.traits.isolated);
  const within = (value) => [...outwards(value.block)].some((b) => b.region === fence.region);
  if (!op.operands.every(within)) return op;
}

function dominates(value, user) {
  while (user.block && user.block.region !== value.block.region) user = user.block.parent;
  if (!user.block) return false;
  if (user.block !== value.block) return !isReachable(user.block, value.block);
  return !value.op || value.op.position < user.position || inGraphRegion(value.block);
}

function dominance(op) {
  if (!op.operands.every((value) => dominates(value, op)) && isReachable(op.block)) return op;
}

function verify(top) {
  const ops = link(top);
  for (const [failure, rule] of Object.entries({ structure, isolation, dominance })) {
    const blamed = ops.map(rule).find(Boolean);
    if (blamed) return { status: "failure", failure, faulty_op: blamed.id };
  }
  return { status: "success" };
}

// ---- The protocol.

function answer(request) {
  if (request.type === "hello") {
    const capabilities = ["ir-json", "verify", "verify:locations"];
    return { name: "verifier.js", version: "1", protocol: 1, capabilities };
  }
  return request.case.driver === "verify" ? verify(request.case.ir) : { status: "unsupported" };
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)))));

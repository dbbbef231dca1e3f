// Statements that read and write the objects in scope.
import { type Line, load, type Machine, store } from "./oracle";
import {
  type Builder,
  binary,
  constant,
  element,
  type Shape,
  type Statement,
  sequence,
  simple,
  type Value,
  type View,
  when,
} from "./syntax";

/** Reads or writes one element. `place` spells it, if not as a subscript of the view. */
export function access(b: Builder, view: View, index: Value, place?: string): Statement {
  const subscript = !place && b.below(5) > 0;
  const c = place ?? (subscript ? `${view.c}[${index.c}]` : `*(${view.c} + ${index.c})`);
  const address = `(${view.c} + ${index.c})`;
  const value = b.integer();
  const using =
    (
      text: string,
      use: (m: Machine, bytes: Buffer) => void,
      direct = subscript && view.c.endsWith("->items"),
    ) =>
    (): Statement =>
      simple(text, (m, line) => use(m, m.touch(line, element(m, view, index.of(m)), view.type.size, direct)));
  const read = (m: Machine, bytes: Buffer): void => m.mix(load(bytes), 1);
  const write = (m: Machine, bytes: Buffer): void => store(bytes, value.of(m));
  const update = (m: Machine, bytes: Buffer): void => store(bytes.subarray(0, 4), load(bytes) ^ value.of(m));
  const exchange = (m: Machine, bytes: Buffer): void => {
    read(m, bytes);
    write(m, bytes);
  };
  const order = b.pick(["__ATOMIC_RELAXED", "__ATOMIC_SEQ_CST"]);
  if (!place && b.below(7) === 0)
    return b.oneOf(
      using(`sum += __atomic_load_n(${address}, ${order});`, read, false),
      using(`__atomic_store_n(${address}, ${value.c}, ${order});`, write, false),
      using(`__atomic_fetch_xor(${address}, ${value.c}, ${order});`, update, false),
      using(`sum += __atomic_exchange_n(${address}, ${value.c}, ${order});`, exchange, false),
      using(`__sync_fetch_and_xor(${address}, ${value.c});`, update, false),
      using(`__builtin_add_overflow(${value.c}, 0, ${address});`, write, false),
      using(`__builtin_nontemporal_store(${value.c}, ${address});`, write, false),
    );
  return b.oneOf(
    using(`sum += ${c};`, read),
    using(`sum += ${c};`, read),
    using(`sum = sum * 31 + ${c};`, (m, bytes) => m.mix(load(bytes))),
    using(`${c} = sum + 1;`, (m, bytes) => store(bytes, m.sum + 1)),
    using(`${c} ^= ${value.c};`, update),
  );
}

function single(b: Builder): Statement {
  const view = b.view();
  return access(b, view, b.perturbed(b.index(view)));
}

/** Two reads in one expression, which LLVM may schedule in either order. */
export function readBoth(b: Builder, ...views: [View, View]): Statement {
  const reads = views.map((view) => ({ view, index: b.below(2) ? constant(0) : b.index(view) }));
  const text = reads.map(({ view, index }) => `${view.c}[${index.c}]`).join(" + ");
  return simple(`sum += 0u + ${text};`, (m, line) => {
    const values = reads.map(({ view, index }) =>
      load(m.touch(line, element(m, view, index.of(m)), view.type.size)),
    );
    m.mix(values[0] + values[1], 1);
  });
}

/** Behind a test of the index, which may be off by one. */
function tested(b: Builder): Statement {
  const view = b.view();
  const index = b.perturbed(b.integer());
  const below = binary(index, b.pick(["<", "<", "<="]), view.length);
  return when(binary(binary(index, ">=", 0), "&&", below), access(b, view, index));
}

/** Constant offsets from one pointer, which share a guard. */
function group(b: Builder): Statement {
  const view = b.view();
  const offsets = [b.below(4), b.below(4), 3];
  const parts = offsets.map((offset) => access(b, view, constant(offset)));
  return when(binary(b.perturbed(view.length), ">=", 4), sequence(...parts));
}

function library(b: Builder): Statement {
  const [to, from] = [b.view(), b.pick(b.scope.views)];
  const size = (view: View): Value => binary(view.length, "*", view.type.size);
  const [room, supply] = [size(to), size(from)];
  const both = b.perturbed({
    c: `MIN(${room.c}, ${supply.c})`,
    of: (m) => Math.min(room.of(m), supply.of(m)),
  });
  const whole = b.perturbed(room);
  const bytes = (m: Machine, line: Line, view: View, count: Value): Buffer =>
    m.touch(line, m.pointers[view.c], count.of(m));
  const copy = (name: string) => (): Statement =>
    simple(`${b.pick(["", "__builtin_"])}${name}(${to.c}, ${from.c}, ${both.c});`, (m, line) => {
      if (name === "memcpy" && m.pointers[to.c].object === m.pointers[from.c].object) m.unspecified();
      bytes(m, line, from, both).copy(bytes(m, line, to, both));
    });
  const filler = 1 + b.below(200);
  const text = "abcdefgh".slice(0, b.below(9));
  return b.oneOf(
    copy("memmove"),
    copy(to === from || b.scope.views.length < 2 ? "memmove" : "memcpy"),
    () =>
      simple(`memset(${to.c}, ${filler}, ${whole.c});`, (m, line) => bytes(m, line, to, whole).fill(filler)),
    () =>
      simple(`strncpy((char *)${to.c}, "${text}", ${whole.c});`, (m, line) =>
        bytes(m, line, to, whole).fill(0).write(text),
      ),
    () =>
      when(
        binary(constant(text.length), b.pick(["<", "<", "<="]), whole),
        simple(`strcpy((char *)${to.c}, "${text}");`, (m, line) =>
          bytes(m, line, to, constant(text.length + 1)).write(`${text}\0`),
        ),
      ),
  );
}

/** An index that lands exactly on another live object. */
function jump(b: Builder): Statement {
  const [view, other] = [b.view(), b.pick(b.scope.views)];
  const index: Value = {
    c: `distance(${view.c}, ${other.c === view.c ? "neighbour" : other.c}) / ${view.type.size}`,
    of(m) {
      const [from, to] = [m.pointers[view.c].object, m.pointers[other.c].object];
      if (other.c !== view.c && (from === to || !to?.live || to.bytes.length < 8)) m.unspecified();
      m.jumpTarget = other.c === view.c ? null : to;
      return 2 ** 30;
    },
  };
  return when(b.bug(), access(b, view, index));
}

function leave(b: Builder): Statement {
  return b.scope.exits.length > 0 ? when(b.condition(), b.pick(b.scope.exits)()) : single(b);
}

const print: Shape = () => simple("print(sum);", (m) => m.print());

export const ACCESSES: Shape[] = [
  single,
  single,
  single,
  tested,
  (b) => readBoth(b, b.view(), b.view()),
  group,
  library,
  library,
  jump,
  leave,
  print,
];

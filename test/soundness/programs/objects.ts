// Statements that make an object or another way to reach one, use it, and end its life.
import { access, readBoth } from "./accesses";
import { longJump } from "./control";
import { advance, type Machine, type Pointer } from "./oracle";
import { DISCARD } from "./support";
import {
  type Builder,
  binary,
  braced,
  constant,
  element,
  type Shape,
  type Statement,
  sequence,
  simple,
  TYPES,
  type Value,
  type View,
  variable,
  when,
} from "./syntax";

function newView(b: Builder, fixed: boolean): View {
  const n = variable("n");
  const length = fixed
    ? constant(b.pick([1, 2, 3, 4, 7, 8, 16, 33, 100]))
    : b.pick([n, n, binary(n, "+", 3), binary(binary(b.integer(), "&", 7), "+", 1)]);
  return { c: b.name("a"), type: b.pick(TYPES), length };
}

const bytesOf = ({ length, type }: View): Value => binary(length, "*", type.size);

function bind(view: View, text: string, pointer: (m: Machine) => Pointer): Statement {
  return simple(text, (m) => {
    m.pointers[view.c] = pointer(m);
  });
}

/** `text` makes the object, which WeaveC zeroes unasked. It is then often filled. */
function create(b: Builder, view: View, text: string, member = false): Statement {
  const size = bytesOf(view);
  const filler = b.below(3) * 77;
  const fill = filler ? `memset(${view.c}, ${filler}, ${size.c});` : `ZEROED(${view.c}, ${size.c});`;
  return bind(view, `${text} ${fill}`, (m) => {
    const pointer = m.allocate(size.of(m), member);
    pointer.object?.bytes.fill(filler);
    return pointer;
  });
}

/** Ends in a read, so that the object's contents matter to the last. */
function use(b: Builder, view: View): Statement {
  return sequence(b.block(view), access(b, view, b.index(view)));
}

function declareLocal(b: Builder, view: View): Statement {
  return create(b, view, `${view.type.c} ${view.c}[${view.length.c}];`);
}

function local(b: Builder): Statement {
  const view = newView(b, b.below(3) === 0);
  return braced("", sequence(declareLocal(b, view), use(b, view)));
}

/** A variable-length array whose address goes nowhere, with guards on other objects just before its end. */
function scratch(b: Builder): Statement {
  const [view, other] = [newView(b, false), b.view()];
  const between = b.below(2) ? b.flat() : sequence();
  return braced("", sequence(declareLocal(b, view), between, readBoth(b, other, view)));
}

function stackBlock(b: Builder): Statement {
  const view = newView(b, b.below(4) === 0);
  return sequence(
    create(b, view, `${view.type.c} *${view.c} = __builtin_alloca(${bytesOf(view).c});`),
    use(b, view),
  );
}

/** A global, which the other unit may define. Returns the statement that the oracle needs before a use. */
function declareGlobal(b: Builder, view: View): Statement {
  const declaration = `${view.type.c} ${view.c}[${view.length.c}];`;
  const storage = b.pick(["static ", "", "extern ", "_Thread_local ", "_Alignas(128) "]);
  if (storage === "extern ") b.define(declaration, 1 - b.unit);
  b.define(storage + declaration);
  return {
    lines: [],
    run(m) {
      m.pointers[view.c] ??= m.allocate(bytesOf(view).of(m));
    },
  };
}

function global(b: Builder): Statement {
  const view = newView(b, true);
  return sequence(declareGlobal(b, view), use(b, view));
}

/** After `longjmp` the locals that were changed are indeterminate, so the block sees none from outside. */
export function withSetjmp(b: Builder): Statement {
  if (!b.scope.mayCallSetjmp) return local(b);
  const view = newView(b, true);
  return sequence(declareGlobal(b, view), longJump(b, view));
}

function allocate(b: Builder, view: View): Statement {
  const size = bytesOf(view).c;
  const call = b.pick([`malloc(${size})`, `calloc(${view.length.c}, ${view.type.size})`, `obtain(${size})`]);
  return create(b, view, `${view.type.c} *${view.c} = ${call}; if (!${view.c}) abort();`);
}

function release(b: Builder, view: View, offset = 0): Statement {
  const call = b.pick(["free", "free", "discard"]);
  return simple(`${call}(${view.c}${offset ? ` + ${offset}` : ""});`, (m, line) =>
    m.release(call === "free" ? line : DISCARD, element(m, view, offset)),
  );
}

function heap(b: Builder): Statement {
  const view = newView(b, b.below(3) === 0);
  const early = (): Statement => when(b.bug(), release(b, view, b.pick([0, 0, 0, 1])));
  return sequence(
    allocate(b, view),
    b.block(view),
    early(),
    b.below(3) ? use(b, view) : sequence(),
    release(b, view),
  );
}

/** Grows a block, and moves a pointer into it by the distance between the old block and the new. */
function reallocated(b: Builder): Statement {
  const old = newView(b, false);
  const grown: View = { ...old, c: b.name("a"), length: binary(binary(old.length, "*", 2), "+", 1) };
  const [inner, index] = [{ ...old, c: b.name("inner"), length: constant(1) }, b.index(old)];
  const [before, after, type] = [bytesOf(old), bytesOf(grown), old.type.c];
  const grow = `${type} *${grown.c} = realloc(${old.c}, ${after.c}); if (!${grown.c}) abort();`;
  return sequence(
    allocate(b, old),
    b.block(old),
    bind(inner, `${type} *${inner.c} = ${old.c} + ${index.c};`, (m) => element(m, old, index.of(m))),
    simple(`${grow} ZEROED(${grown.c} + ${old.length.c}, ${after.c} - ${before.c});`, (m, line) => {
      m.pointers[grown.c] = m.allocate(after.of(m));
      m.touch(line, m.pointers[old.c], before.of(m)).copy(m.touch(line, m.pointers[grown.c], after.of(m)));
      if (m.pointers[old.c].object?.biased) m.noteBias(m.pointers[grown.c]);
      m.release(line, m.pointers[old.c]);
    }),
    when(b.bug(), access(b, inner, constant(0))),
    bind(
      inner,
      `${inner.c} = ${b.pick([`${grown.c} + (${inner.c} - ${old.c})`, `REBASED(${inner.c}, ${old.c}, ${grown.c})`])};`,
      (m) => ({
        ...advance(m.pointers[grown.c], m.pointers[inner.c].offset),
        biased: true,
      }),
    ),
    simple("BARRIER;"),
    access(b, inner, constant(0)),
    simple("BARRIER;"),
    use(b, grown),
    release(b, grown),
  );
}

/** An array between two fields, of a struct that may be found again from its last field. */
function member(b: Builder): Statement {
  const { c: name, type, length } = newView(b, true);
  const [tag, found] = [`struct ${name}`, b.name("outer")];
  b.define(`${tag} { long head; ${type.c} items[${length.c}]; long tail; };`);
  const onHeap = b.below(2) === 0;
  const view: View = { c: `${name}->items`, type, length };
  const declaration = onHeap
    ? `${tag} *${name} = obtain(sizeof *${name});`
    : `${tag} ${name}_local, *${name} = &${name}_local;`;
  const again: View = { ...view, c: `${found}->items` };
  const container = `${tag} *${found} = (${tag} *)((char *)hidden(&${name}->tail) - offsetof(${tag}, tail));`;
  const body = sequence(
    create(b, view, declaration, true),
    b.block(view),
    bind(again, container, (m) => m.pointers[view.c]),
    access(b, again, b.perturbed(b.index(again))),
    simple(onHeap ? `free(${name});` : ";"),
  );
  return braced("", body);
}

/** A pointer to one of two objects, to the middle of one, or to none. */
function alias(b: Builder): Statement {
  const from = b.view();
  const view = { ...from, c: b.name("p") };
  const other = b.pick(b.scope.views.filter(({ type }) => type === from.type));
  const declare = (c: string, pointer: (m: Machine) => Pointer): Statement =>
    bind(view, `${from.type.c} *${view.c} = ${c};`, pointer);
  const declaration = b.oneOf(
    () => {
      const half = binary(from.length, "/", 2);
      view.length = binary(from.length, "-", half);
      return declare(`${from.c} + ${half.c}`, (m) => element(m, from, half.of(m)));
    },
    () => {
      const first = binary(b.integer(), "&", 1);
      const chosen = (m: Machine): View => (first.of(m) ? from : other);
      view.length = {
        c: `(${first.c} ? ${from.length.c} : ${other.length.c})`,
        of: (m) => chosen(m).length.of(m),
      };
      return declare(`${first.c} ? ${from.c} : ${other.c}`, (m) => m.pointers[chosen(m).c]);
    },
  );
  return sequence(declaration, use(b, view));
}

function nullable(b: Builder): Statement {
  const [from, bug] = [b.view(), b.bug()];
  const view = { ...from, c: b.name("p") };
  return sequence(
    bind(view, `${from.type.c} *${view.c} = ${bug.c} ? 0 : ${from.c};`, (m) =>
      bug.of(m) ? { object: null, offset: 0 } : m.pointers[from.c],
    ),
    access(b, view, b.index(view)),
  );
}

/** A base pointer outside its object, for indexes that do not start at zero. */
function biased(b: Builder): Statement {
  const from = b.view();
  const view = { ...from, c: b.name("base") };
  const bias = b.pick([
    constant(1),
    constant(6),
    constant(40),
    constant(3000),
    binary(variable("x"), "*", 4),
  ]);
  const base = `${from.c} - ${bias.c}`;
  return sequence(
    bind(view, `${from.type.c} *${view.c} = ${b.pick([base, `hidden(${base})`])};`, (m) => {
      m.noteBias(m.pointers[from.c]);
      return { ...element(m, from, -bias.of(m)), biased: true };
    }),
    access(b, view, binary(b.perturbed(b.index(from)), "+", bias)),
  );
}

/** A pointer that outlives a local's block. */
function outlived(b: Builder): Statement {
  const view = newView(b, true);
  const kept = { ...view, c: b.name("kept") };
  const keep = bind(kept, `${kept.c} = ${b.pick([view.c, `hidden(${view.c})`])};`, (m) => m.pointers[view.c]);
  return sequence(
    simple(`${view.type.c} *${kept.c};`),
    braced("", sequence(declareLocal(b, view), keep, b.block(kept))),
    {
      lines: [],
      run(m) {
        const { object } = m.pointers[kept.c];
        if (object) object.live = false;
      },
    },
    when(b.bug(), access(b, kept, b.index(kept))),
  );
}

/** These need no object in scope. */
export const NEW_OBJECTS: Shape[] = [
  local,
  local,
  local,
  stackBlock,
  global,
  heap,
  heap,
  reallocated,
  member,
  outlived,
];
export const OBJECTS: Shape[] = [
  ...NEW_OBJECTS,
  scratch,
  scratch,
  scratch,
  alias,
  nullable,
  biased,
  withSetjmp,
  withSetjmp,
];

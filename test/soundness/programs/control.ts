// Loops, jumps and calls.
import { access } from "./accesses";
import { load, type Machine } from "./oracle";
import {
  type Builder,
  binary,
  braced,
  constant,
  element,
  INPUTS,
  PARAMETERS,
  type Shape,
  type Statement,
  sequence,
  simple,
  type Value,
  type View,
  variable,
  when,
} from "./syntax";

/** Mostly one access, since only small and quiet loops are hoisted from or versioned. */
function loopBody(b: Builder, first: Statement): Statement {
  return b.oneOf(
    () => first,
    () => first,
    () => when(b.condition(), first),
    () => sequence(first, b.flat()),
    () => sequence(first, b.block()),
  );
}

function counting(name: string, first: Value, test: Value, step: number, body: Statement): Statement["run"] {
  return (m) => {
    for (m.integers[name] = first.of(m); test.of(m); m.integers[name] += step) {
      m.step();
      body.run(m);
    }
  };
}

export function countedLoop(b: Builder): Statement {
  const [view, other, name] = [b.view(), b.pick(b.scope.views), b.name("i")];
  const type = b.pick(["int", "int", "long", "unsigned", "size_t", "short"]);
  const counter: Value = { ...variable(name), c: `(int)${name}` };
  const exact = b.below(3) > 0;
  const index = exact
    ? variable(name)
    : b.pick([
        b.perturbed(counter),
        binary(binary(view.length, "-", 1), "-", counter),
        binary(counter, "/", 2),
      ]);
  const limit = b.perturbed(view.length);
  const body = b.within({ integers: [...b.scope.integers, counter] }, () => {
    const first = access(b, view, index);
    if (b.below(4) > 0) return loopBody(b, first);
    return sequence(first, when(binary(counter, "<", other.length), access(b, other, counter)));
  });
  const step = b.pick([1, 1, 1, 2, 3]);
  const test = binary(variable(name), step === 1 ? b.pick(["<", "<", "!="]) : "<", limit);
  const [upwards, downwards] = [
    counting(name, constant(0), test, step, body),
    counting(name, binary(limit, "-", 1), binary(counter, ">=", 0), -1, body),
  ];
  // Below 1, the limit would mean something else to each type of counter and each form of loop.
  const entered = (run: Statement["run"]) => (m: Machine) => (limit.of(m) < 1 ? m.unspecified() : run(m));
  const [start, label] = [`${type} ${name} = 0;`, b.name("again")];
  const next = `${name} += ${step}, ${test.c}`;
  const plain = (): Statement =>
    braced(`for (${start} ${test.c}; ${name} += ${step})`, body, entered(upwards));
  return b.oneOf(
    plain,
    plain,
    () => braced(`for (${type} ${name} = ${limit.c}; ${name}-- > 0;)`, body, entered(downwards)),
    () => braced(`${start} do`, body, entered(upwards), `while (${next});`),
    () => braced(`${start} ${label}:`, body, entered(upwards), `if (${next}) goto ${label};`),
  );
}

/** A pointer that advances by a constant, by an input, or by what it has just read. */
function cursorLoop(b: Builder): Statement {
  const [view, name] = [b.view(), b.name("cursor")];
  const [limit, at] = [b.perturbed(view.length), variable(name)];
  const stride = b.pick([constant(1), binary(binary(b.integer(), "&", 3), "+", 1)]);
  const move = b.pick([
    simple(`${name} += ${stride.c};`, (m) => {
      m.integers[name] += stride.of(m);
    }),
    simple(`${name} += 1 + (*${name} & 3);`, (m, line) => {
      m.integers[name] += 1 + (load(m.touch(line, element(m, view, at.of(m)), view.type.size)) & 3);
    }),
  ]);
  const body = sequence(loopBody(b, access(b, view, at, `*${name}`)), move);
  const walk = counting(name, constant(0), binary(at, "<", limit), 0, body);
  return braced(`for (${view.type.c} *${name} = ${view.c}; ${name} < ${view.c} + ${limit.c};)`, body, (m) =>
    m.pointers[view.c].object ? walk(m) : m.unspecified(),
  );
}

/** The end pointer lies far outside the object, and is only compared. */
function farEnd(b: Builder): Statement {
  const [view, name, end] = [b.view(), b.name("i"), b.name("end")];
  const body = access(b, view, variable(name));
  const walk = counting(name, constant(0), binary(variable(name), "<", view.length), 1, body);
  const beyond = b.pick([0, 5, 40, 5000]);
  return sequence(
    simple(`${view.type.c} *${end} = ${view.c} + ${view.length.c} + ${beyond};`, (m) => {
      if (beyond > 0) m.noteBias(m.pointers[view.c]);
    }),
    braced(
      `for (int ${name} = 0; ${name} < ${view.length.c} && before(${view.c} + ${name}, ${end}); ${name}++)`,
      body,
      walk,
    ),
  );
}

function switchCases(b: Builder): Statement {
  const selector = binary(b.integer(), "%", 4);
  const arms = ["case 0:", "case 1:", "default:"].map((label) => {
    const breaks = b.below(2) === 0;
    return { breaks, body: braced(label, b.block(), undefined, breaks ? "break;" : "") };
  });
  return braced(`switch ${selector.c}`, sequence(...arms.map(({ body }) => body)), (m) => {
    for (const { body, breaks } of arms.slice(Math.min(selector.of(m), 2))) {
      body.run(m);
      if (breaks) break;
    }
  });
}

/** A block with a statement `exit` that goes to its end from any depth. */
function leavable(b: Builder, exit: string, make: () => Statement): Statement {
  const signal = Symbol(exit);
  const leave = (): Statement =>
    simple(exit, () => {
      throw signal;
    });
  const body = b.within({ exits: [...b.scope.exits, leave] }, () =>
    sequence(make(), when(b.condition(), leave()), b.flat()),
  );
  return {
    lines: body.lines,
    run(m) {
      try {
        body.run(m);
      } catch (thrown) {
        if (thrown !== signal) throw thrown;
      }
    },
  };
}

function forwardGoto(b: Builder): Statement {
  const label = b.name("done");
  return braced(
    "",
    leavable(b, `goto ${label};`, () => b.block()),
    undefined,
    `${label}:;`,
  );
}

export function longJump(b: Builder, own: View): Statement {
  const name = b.name("back");
  const exit = b.pick([`longjmp(${name}, 1);`, `leap(${name}, n);`]);
  const body = b.within({ views: [own] }, () => leavable(b, exit, () => b.block()));
  return braced(`jmp_buf ${name}; if (!setjmp(${name}))`, body);
}

/** Lends a view to a new function in either unit, as a parameter or in a field. */
function call(b: Builder): Statement {
  const [view, name, parameter, count] = [b.view(), b.name("helper"), b.name("p"), b.name("count")];
  const [caller, callee] = [b.unit, b.below(b.units.length)];
  const inField = b.below(3) === 0;
  const lent: View = {
    c: inField ? `${parameter}->data` : parameter,
    type: view.type,
    length: variable(count),
  };
  const length = b.perturbed(view.length);
  const holder = `struct ${name}`;
  const [declared, argument] = inField
    ? [`${holder} *${parameter}`, `&(${holder}){${view.c}}`]
    : [`${view.type.c} *${parameter}`, view.c];
  const linkage = caller === callee ? b.pick(["static ", "static ", "__attribute__((noinline)) "]) : "";
  const head = `${linkage}unsigned ${name}(${declared}, int ${count}, unsigned sum, ${PARAMETERS})`;
  for (const unit of new Set([caller, callee]))
    b.define(`${inField ? `${holder} { ${view.type.c} *data; }; ` : ""}${head};`, unit);

  b.unit = callee;
  const integers = [variable("n"), variable("x")];
  const body = b.within({ views: [lent], integers, exits: [], mayCallSetjmp: false }, () =>
    sequence(b.below(2) ? countedLoop(b) : b.flat(), b.block(), simple("return sum;")),
  );
  b.define(braced(head, body));
  b.functions++;
  b.unit = caller;
  return simple(`sum = ${name}(${argument}, ${length.c}, sum, ${INPUTS.join(", ")});`, (m) => {
    if (length.of(m) < 1) m.unspecified();
    m.pointers[lent.c] = m.pointers[view.c];
    m.integers[count] = length.of(m);
    body.run(m);
  });
}

export const CONTROL: Shape[] = [
  countedLoop,
  countedLoop,
  countedLoop,
  cursorLoop,
  farEnd,
  switchCases,
  forwardGoto,
  call,
  call,
  call,
];

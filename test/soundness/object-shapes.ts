// The generator's statements about strings, fields, lifetimes and pointers that meet at a join.
import type { Buffer, Generator } from "./generator";

export const OBJECT_TYPES = `struct pair { char tag; short lanes[3]; int last; };
struct counted { int count; short items[] __attribute__((counted_by(count))); };
struct vector { int *data; unsigned length; };
static void *must(size_t bytes) { void *block = malloc(bytes); if (!block) __builtin_trap(); return block; }`;

const LITERALS = ['""', '"a"', '"abc"', '"a\\0b"', '"abcd"', '"abcdefg"', '"a,b,cdefghijklmno"'];

function newText(g: Generator) {
  const name = `t${g.names++}`;
  const size = g.pick(["4", "8", "16"]);
  const literal = g.pick(LITERALS.slice(0, size === "4" ? 5 : 6));
  g.buffers.push({ name, element: "char", length: size, text: true });
  return g.pick([
    `char ${name}[${size}] = ${literal};`,
    `char ${name}[${size}] = {'a', ${g.pick(["0", "'b'", "zero"])}, 'c'};`,
    `char ${name}[${size}]; memset(${name}, 'x', ${size}${g.pick(["", " - 1"])});`,
    `char *${name} = calloc(${size}, 1); if (!${name}) return;`,
  ]);
}

/** Each changes a string, and then relies on its length. */
export function stringShapes(g: Generator) {
  const texts = () => g.buffers.filter(({ text }) => text);
  const source = () => g.pick([g.pick(LITERALS), g.pick(texts()).name]);
  const size = (to: Buffer) => g.pick([g.near(to.length), g.near(to.length), `(${g.variable()} & 7)`, "3"]);
  const change = (to = g.recent(texts())) =>
    g.oneOf(
      () => `${g.pick(["strcpy", "strcat", "stpcpy"])}(${to.name}, ${source()});`,
      () => `${g.pick(["strncpy", "strncat", "memcpy", "memmove"])}(${to.name}, ${source()}, ${size(to)});`,
      () => `memset(${to.name} + ${g.below(2)}, ${g.pick(["0", "'y'", "256"])}, ${size(to)});`,
      () =>
        `snprintf(${to.name}, ${size(to)}, ${g.pick([`"%s", ${source()}`, `"%d", (int)${g.variable()}`])});`,
      () => `sprintf(${to.name}, "a%cb", (int)${g.variable()});`,
      () =>
        `${to.name}[${g.pick([`${to.length} - 1`, `strlen(${to.name})`, size(to)])}] = ${g.pick(["0", "0", "'z'"])};`,
      () =>
        `(${g.condition(0)} ? ${to.name} : ${g.pick(texts()).name})[${g.below(4)}] = ${g.pick(["0", "'w'"])};`,
      () =>
        g.pick([
          `opaque(${to.name} + ${g.below(4)});`,
          `strtok(${to.name}, "b");`,
          `*(int *)${to.name} = 0x61616161;`,
        ]),
    );
  const measured = () => {
    const [from, name] = [source(), `n${g.names++}`];
    const text = `size_t ${name} = ${g.pick([`strlen(${from})`, `strlen(${from} + 1)`, `strnlen(${from}, 4)`])};`;
    g.integers.push(name);
    return `${text} ${g.below(2) ? change() : ""} ${g.access(g.pick(texts()), g.near(name))}`;
  };
  const copied = () => {
    const [from, name] = [source(), `d${g.names++}`];
    const between = g.below(2) ? change() : "";
    const length = `strlen(${from})`;
    g.buffers.push({ name, element: "char", length, heap: true });
    return g.pick([
      `char *${name} = must(${length} + ${g.pick(["1", "1", "0"])}); ${between} strcpy(${name}, ${from});`,
      `char *${name} = strdup(${from}); if (!${name}) return; ${between} sink += ${name}[${g.near(length)}];`,
    ]);
  };
  const scanned = () => {
    const [from, name] = [source(), `c${g.names++}`];
    return g.pick([
      `for (const char *${name} = ${from}; *${name}; ${name} += ${g.pick(["1", "1", "2"])}) { TICK; sink += ${name}[1]; }`,
      `{ char *${name} = ${g.pick([`strchr(${from}, 'c')`, `memchr(${from}, 0, 4)`])}; if (${name}) sink += ${name}[${g.below(4) - 1}]; }`,
    ]);
  };
  return [measured, measured, copied, scanned].map(
    (use) => () =>
      `${texts().length < 2 ? newText(g) : ""} ${change()} ${g.below(2) ? change() : ""} ${use()}`,
  );
}

export function objectShapes(g: Generator, depth: number) {
  const name = `o${g.names++}`;
  const from = g.recent(g.buffers);
  const other = g.pick(g.buffers);
  const count = `(${g.variable()} & 15)`;
  const inner = () => (depth > 0 ? g.statements(depth - 1, 1) : "");
  /** `text` declares the buffer, which is then used. */
  const buffer = (text: string, place: string, element: string, length: string) => {
    g.buffers.push({ name: place, element, length });
    return `${text} if ${g.condition(0)} { ${g.access()} }`;
  };
  const counted = (text: string, place: string, element: string, length: string) => {
    g.integers.push(length);
    const loop = `for (int k = 0; k ${g.pick(["<", "<", "<="])} ${length}; k++)`;
    return `${buffer(text, place, element, length)} ${loop} ${g.scoped(() => `TICK; ${inner()} sink += ${place}[k];`)}`;
  };
  const pointer = (text: string) =>
    buffer(`${from.element} *${name} = ${from.name}; ${text}`, name, from.element, from.length);
  const short = g.pick(["", "", " - 1", " - 4"]);
  return [
    () =>
      `struct pair *${name} = must(${count} * sizeof *${name} + 12${short}); ` +
      `sink += ${name}[${g.near(count)}].${g.pick(["tag", "last", `lanes[${g.expression(1)}]`])};`,
    () =>
      counted(
        `struct counted *${name} = must(sizeof *${name} + 2 * ${count}); ${name}->count = ${g.near(count)};`,
        `${name}->items`,
        "short",
        `${name}->count`,
      ),
    () =>
      counted(
        `struct vector *${name} = must(sizeof *${name}); ${name}->data = must(4 * ${count}); ${name}->length = ${count};`,
        `${name}->data`,
        "int",
        `${name}->length`,
      ),
    // Locals would keep their guard after a join, and so hide a false proof.
    () =>
      `static char ${name}[2], ${name}b[8]; ` +
      `sink += (${g.condition(0)} ? ${name} : ${name}b + ${g.below(8)})[${g.below(4)}];`,
    // A pointer that is kept in memory, and replaced there under another name.
    () =>
      buffer(
        `char *${name}[2] = {(char *)${from.name}, (char *)${other.name}}; ${g.pick([
          "",
          `${name}[${g.variable()} & 1] = ${name}[1];`,
          `memcpy(${name}, ${name} + 1, sizeof *${name});`,
        ])}`,
        `${name}[0]`,
        "char",
        from.length,
      ),
    () =>
      pointer(
        g.scoped(() => {
          const local = g.pick([`local[4] = {0}`, `local[${count} + 1]`, `*local = (${from.element}[4]){0}`]);
          return `${from.element} ${local}; ${name} = local; sink += *${name}; ${g.pick(["", "", `if ${g.condition(0)} ${name} = ${from.name};`])}`;
        }),
      ),
    () =>
      pointer(
        `if ${g.condition(0)} ${name} += ${g.below(3)}; else ${name} = ${g.pick([`(void *)${other.name}`, `${name} + (${from.length})`, "0"])};`,
      ),
    () =>
      pointer(
        `for (int k = 0; k < 3; k++) { sink += ${name}[${g.below(2)}]; ${name} = ${g.pick([
          `(void *)${other.name}`,
          `${name} + 1`,
          `k & 1 ? ${name} + 1 : ${from.name}`,
        ])}; }`,
      ),
    () =>
      buffer(
        `char *${name} = must(8); for (int k = 0; k < 2; k++) { ${name}[7] ^= zero; if ${g.condition(0)} ${g.pick(
          [`free(${name})`, `kept = realloc(${name}, 64)`, `${name} = realloc(${name}, ${count} + 1)`],
        )}; }`,
        name,
        "char",
        "8",
      ),
  ];
}

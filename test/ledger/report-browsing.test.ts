// The report of a real build, used as a reader would use it.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { REASONS } from "../../lib/ledger/explain/reasons";
import { type Folder, workspace } from "../support";
import { follow, open, texts } from "./browser";

const FILE = "my list & é#1.c";
const SOURCE = `#include <stdlib.h>
#include "shared.h"
struct node { struct node *next; int *values; };
#define SECOND(list) ((list)->next->next->values[1])
void visit(struct node *);
int repeats(int *p, int i) { return p[i] + p[i] + p[i + 1] + first(p); }
int expands(struct node *list) {
  visit(list);
  return SECOND(list) + SECOND(list);
}
int stale(struct node *list, int all) {
  if (all) free(list);
  return list->next != 0;
}
${"\n".repeat(120)}int wide(int *values, int i) { /* ${"far to the right ".repeat(8)}*/ return values[i]; }
`;

function project() {
  return workspace({ [FILE]: SOURCE, "shared.h": "static inline int first(int *p) { return *p; }\n" });
}

async function build(folder: Folder, ...flags: string[]) {
  await folder.build("-c", FILE, "-fweavec-ledger=ledgers/", ...flags);
  return folder;
}

const selection = (page: Page) => texts(page, ".steps .muted, .line.selected .number, .outline, .site[open]");

/** Steps through every site of the first file, and gives each one's address and what it showed. */
async function everySite(page: Page) {
  await follow(page, ".files .row");
  const total = Number((await page.innerText(".steps .muted")).split(" of ")[1]);
  const sites = new Map<string, string[]>();
  for (let step = 0; step < total; step++) {
    const before = page.url();
    await page.keyboard.press("n");
    await page.waitForURL(({ href }) => href !== before);
    sites.set(page.url(), await selection(page));
  }
  expect(sites.size).toBe(total);
  return sites;
}

async function load(page: Page, address: string) {
  await page.goto(address);
  await page.reload();
  await page.waitForSelector("main");
}

test("every site has an address of its own that survives a reload, and a new report of moved code", async () => {
  const folder = await build(project());
  const page = await open(folder);
  const sites = await everySite(page);
  expect(sites.size).toBeGreaterThan(15);
  for (const [address, shown] of sites) {
    await load(page, address);
    expect([page.url(), await selection(page)]).toEqual([address, shown]);
    expect(await page.locator(".outline").count(), address).toBe(1);
  }

  folder.write({ [FILE]: `\n\n${SOURCE}`, "a.c": "int a(int *p) { return *p; }\n" });
  await build(folder, "a.c");
  const remade = await open(folder);
  for (const [address, [position, line, ...rest]] of sites) {
    await remade.goto(address);
    await expect.poll(() => selection(remade)).toEqual([position, String(Number(line) + 2), ...rest]);
  }
});

test("a finding has an address, and an address that leads nowhere says so", async () => {
  const folder = await build(project());
  const page = await open(folder);
  await follow(page, ".finding .address");
  const [base, address] = [page.url().split("#")[0], page.url()];
  folder.write({ [FILE]: `\n${SOURCE}` });
  await open(await build(folder));
  await load(page, address);
  expect(await texts(page, ".line.selected .number, .finding[open] strong")).toEqual([
    "14",
    "use of 'list' after it may have been freed",
  ]);
  for (const lost of [
    "finding=0",
    "file=gone.c",
    "file=shared.h&function=first&site=*gone",
    "file=shared.h&function=gone",
  ]) {
    await load(page, `${base}#${lost}`);
    expect(await page.innerText(".notice")).toMatch(/not in this report|no longer in the file/);
  }
});

test.each([
  ["a build with no checks", (folder: Folder) => build(folder, "-fweavec-checks=none")],
  ["the analyser", (folder: Folder) => folder.weavec(FILE, "--ledger=ledgers/")],
  [
    "the analyser's whole program",
    (folder: Folder) => folder.weavec(FILE, "--whole-program", "--ledger=ledgers/"),
  ],
])("the ledger of %s claims no run-time protection", async (_, make) => {
  const folder = project();
  await make(folder);
  const page = await open(folder);
  expect(await page.innerText(".lead")).toContain("none is tested at run time");
  expect(await page.innerText("main")).not.toMatch(/guarded|checked|tested by/i);
  for (const shown of (await everySite(page)).values()) expect(shown.join()).not.toMatch(/guarded|checked/);
});

test.each(["ledgers", "program.json"])(
  "a source that was edited after %s was written is not painted",
  async (ledger) => {
    const folder = await build(project(), "-fPIC");
    await folder.build("-shared", FILE.replace(/c$/, "o"), "-fweavec-ledger=program.json");
    expect((await folder.weavec("report", ledger)).stderr).not.toContain("warning");
    folder.write({ [FILE]: `// A new line.\n${SOURCE}` });
    expect((await folder.weavec("report", ledger)).stderr).toContain(
      `warning: '${FILE}' changed after the ledger`,
    );
    const page = await open(folder);
    expect(await texts(page, ".notice, .finding pre")).toEqual([
      expect.stringContaining(`without source: ${FILE}.`),
    ]);
    await follow(page, ".files .row");
    expect(await page.innerText(".notice")).toContain("edited after the ledger");
    expect(await page.innerText(".listing")).not.toContain("struct node");
  },
);

test("the counts by reason add up to the totals, and no advice names a warning", async () => {
  const page = await open(await build(project()));
  const numbers = async (selector: string) => (await texts(page, selector)).map(Number);
  const reasons = await numbers(".group:has(h3 .guarded) .reason .count");
  expect(reasons.length).toBeGreaterThan(1);
  expect(await numbers(".tile.guarded b")).toEqual([reasons.reduce((sum, count) => sum + count)]);
  expect(Object.values(REASONS).filter(({ remedy }) => remedy?.includes("warning"))).toEqual([]);
});

test("the keyboard alone searches, jumps, scrolls and reaches the panel", async () => {
  const page = await open(await build(project()));
  const type = async (...keys: string[]) => {
    for (const key of keys) await (/^[A-Z]/.test(key) ? page.keyboard.press(key) : page.keyboard.type(key));
  };
  const line = () => page.innerText(".line.selected .number");
  await type("/", "expan", "Enter");
  expect(await line()).toBe("7");
  expect(await texts(page, "footer kbd")).toEqual(["n", "p", "/", "f", "g"]);
  await type("/", "second(list)", "Enter");
  expect([await line(), ...(await texts(page, ".tally, .outline"))]).toEqual(["9", "2 of 2", "SECOND(list)"]);
  await type("Escape", "f", "ArrowDown");
  expect(await line()).toBe("11");
  await type("Escape", "g", "6", "Enter");
  expect(await line()).toBe("6");
  await type("ArrowDown");
  await expect.poll(() => page.$eval(".scroller", (node) => node.scrollTop)).toBeGreaterThan(0);
  await type("Tab");
  expect(await page.evaluate("document.activeElement.tagName")).toBe("ASIDE");
});

test("at 400 px nothing is cut, and each step shows its site and the top of its panel", async () => {
  const page = await open(await build(project()));
  await page.setViewportSize({ width: 400, height: 700 });
  const overflowing = () =>
    page.$$eval(
      "html, .label, nav, footer",
      (all) => all.filter((node) => node.scrollWidth > node.clientWidth).length,
    );
  expect(await overflowing()).toBe(0);
  await follow(page, ".files .row");
  expect(await overflowing()).toBe(0);
  for (let step = 0; step < 25; step++) {
    await page.$eval("aside", (node) => node.scrollTo(0, 200));
    await page.keyboard.press("n");
    const isSeen = () =>
      page.$eval(".outline", (node) => {
        const { left, top } = node.getBoundingClientRect();
        return node.contains(node.ownerDocument.elementFromPoint(left + 3, top + 6));
      });
    await expect.poll(isSeen, { message: page.url() }).toBe(true);
    expect(await page.$eval("aside", (node) => node.scrollTop), page.url()).toBe(0);
  }
});

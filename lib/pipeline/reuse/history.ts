// What the last compile of a source made of each of its functions, so that an edit to one does not have all proved again.
// It is one entry of the cache, since a row for each function would make every first build dearer.
import type { Cache } from "../../cache/cache";
import { Ast } from "../../clang/ast";
import type { NodeId } from "../../clang/nodes";
import { type Built, type EncodedRewrites, relocated } from "../../clang/rewrites";
import { findingsOf } from "../../findings/faults";
import type { Inference } from "../../infer/infer";
import type { IrFunction } from "../../ir/model";
import type { SiteInput } from "../../ledger/model/input";
import { unpack } from "../../link/frame";
import type { UnitSites } from "../../link/record";
import type { Proof, ProofTask } from "../../prover/prover";
import type { ArgumentFacts } from "../../prover/values/arguments";
import type { CheckedFunction, Tally } from "../checked-function";
import { readValue, writeValue } from "./caching";
import { type ProofKey, ProofKeys } from "./proof-keys";
import { digestOf } from "./syntax-digests";

/** Rows quote the source, which the tree does not hold: two macros may expand to one tree. */
export class QuotedAst extends Ast {
  quotes: Map<NodeId, string> | undefined = undefined;

  override text(node: NodeId): string {
    const text = this.quotes?.get(node) ?? super.text(node);
    this.quotes?.set(node, text);
    return text;
  }
}

interface Entry {
  readonly key: ProofKey;
  readonly root: NodeId;
  readonly line: number;
  readonly passed: readonly { readonly callee: string; readonly facts: ArgumentFacts[] }[];
  tally?: Tally;
  /** The nodes that its rows quote, counted from the root, and a digest of their texts. */
  quotes?: { readonly nodes: readonly number[]; readonly digest: string };
  /** Where its rewrites lie in the unit's. */
  rewrites?: readonly [start: number, end: number];
}

interface Stored extends EncodedRewrites {
  readonly entries: Map<string, Entry>;
  /** The packed `UnitSites`, before the ownership analysis refined them. */
  readonly sites: Uint8Array | undefined;
}

export interface Recalled {
  readonly checked: CheckedFunction;
  readonly passed: Proof["passed"];
}

export class History {
  private readonly last: Stored | undefined;
  private lastRows: Map<string, readonly SiteInput[]> | undefined;
  private readonly entries = new Map<string, Entry>();
  private readonly bodies: ReadonlyMap<string, IrFunction>;
  private readonly keys: ProofKeys;

  constructor(
    private readonly cache: Cache,
    private readonly cacheKey: string,
    private readonly ast: QuotedAst,
    inference: Inference,
  ) {
    this.last = readValue(cache, cacheKey);
    this.keys = new ProofKeys(inference);
    this.bodies = new Map(inference.unit.functions.map((body) => [body.declaration.name, body]));
  }

  /** Gives the function as the last compile left it, if nothing that it depends on has changed, and else its proof. */
  recallOrProve(task: ProofTask): Recalled | Proof {
    const { name, body: root } = task.body.declaration;
    const key = this.keys.keyOf(task);
    const last = this.last?.entries.get(name);
    const place = { key, root, line: this.ast.line(root) };
    const result = (last && this.recall(task.body, last, place)) ?? task.prove();
    if ("checked" in result || findingsOf(result.proved.faults).length === 0) {
      const passed = result.passed.map(({ callee, facts }) => ({ callee: callee.declaration.name, facts }));
      this.entries.set(name, { ...place, passed, quotes: "checked" in result ? last?.quotes : undefined });
    }
    return result;
  }

  /** Notes what comes of a function. One with a finding is left out: that may speak of any part of the unit. */
  watch(checked: CheckedFunction, hasFindings: boolean): CheckedFunction {
    const { name } = checked.body.declaration;
    if (hasFindings) this.entries.delete(name);
    const entry = this.entries.get(name);
    if (!entry) return checked;
    entry.tally = checked.tally;
    return {
      ...checked,
      rows: () => (entry.quotes ? checked.rows() : this.noteQuotes(entry, checked)),
      addRewrites(encoder) {
        const start = encoder.length;
        checked.addRewrites(encoder);
        entry.rewrites = [start, encoder.length];
      },
    };
  }

  store({ code, texts }: EncodedRewrites, sites: Uint8Array | undefined): void {
    writeValue(this.cache, this.cacheKey, { entries: this.entries, code, texts, sites } satisfies Stored);
  }

  private noteQuotes(entry: Entry, checked: CheckedFunction): SiteInput[] {
    const quotes = new Map<NodeId, string>();
    this.ast.quotes = quotes;
    const rows = checked.rows();
    this.ast.quotes = undefined;
    const nodes = [...quotes.keys()].map((node) => node - entry.root);
    entry.quotes = { nodes, digest: digestOf([...quotes.values()].join("\n")) };
    return rows;
  }

  private recall(
    body: IrFunction,
    last: Entry,
    now: Pick<Entry, "key" | "root" | "line">,
  ): Recalled | undefined {
    if (last.key.digest !== now.key.digest) return undefined;
    const quoted = last.quotes?.nodes.map((node) => this.ast.text(now.root + node));
    if (quoted && digestOf(quoted.join("\n")) !== last.quotes?.digest) return undefined;
    // A node that Clang made up has line 0, wherever its function is.
    const line = (old: number): number => old && old + now.line - last.line;
    const ids = new Map(last.key.declarations.map((id, index) => [id, now.key.declarations[index]]));
    const move = { line, node: (old: NodeId) => old + now.root - last.root, declarations: ids };
    const rewrites: Built | undefined = last.rewrites
      ? relocated(this.last as Stored, ...last.rewrites, move)
      : [];
    if (!rewrites) return undefined;
    return {
      passed: last.passed.map(({ callee, facts }) => ({
        callee: this.bodies.get(callee) as IrFunction,
        facts,
      })),
      checked: {
        body,
        tally: last.tally as Tally,
        findings: [],
        rows: () => this.rowsOf(body).map((site) => ({ ...site, line: line(site.line) })),
        addRewrites: (encoder) => encoder.write(rewrites),
      },
    };
  }

  private rowsOf({ declaration }: IrFunction): readonly SiteInput[] {
    this.lastRows ??= new Map(
      unpack<UnitSites>(this.last?.sites as Uint8Array).functions.map(({ name, sites }) => [name, sites]),
    );
    return this.lastRows.get(declaration.name) as readonly SiteInput[];
  }
}

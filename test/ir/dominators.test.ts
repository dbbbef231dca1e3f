import fc from "fast-check";
import { expect, test } from "vitest";
import { orderBlocks } from "../../lib/ir/dominators";
import { Block, dominates } from "../../lib/ir/model";

function reachable(entry: Block, avoided?: Block) {
  const found = new Set(entry === avoided ? [] : [entry]);
  for (const block of found) for (const next of block.successors) if (next !== avoided) found.add(next);
  return found;
}

test("a block dominates exactly those that cannot be reached without it", () => {
  const graph = fc.array(fc.array(fc.nat(11), { maxLength: 3 }), { minLength: 12, maxLength: 12 });
  fc.assert(
    fc.property(graph, (edges) => {
      const [entry, ...others] = Array.from({ length: 13 }, () => new Block());
      entry.successors = [others[0]];
      for (const [from, targets] of edges.entries())
        others[from].successors = targets.map((to) => others[to]);
      const blocks = orderBlocks(entry);
      expect(new Set(blocks)).toEqual(reachable(entry));
      for (const outer of blocks) {
        const without = reachable(entry, outer);
        expect(blocks.map((inner) => dominates(outer, inner))).toEqual(
          blocks.map((inner) => !without.has(inner)),
        );
        expect(outer.dominator?.index ?? -1).toBeLessThan(outer.index);
      }
    }),
    { seed: 20270102, numRuns: 500 },
  );
});

// Block order and the dominator tree, without recursion and in near-linear time.
import type { Block } from "./model";

interface Search {
  readonly preorder: number[];
  readonly postorder: number[];
  readonly parent: Int32Array;
}

export function depthFirst(
  count: number,
  root: number,
  successors: (node: number) => readonly number[],
): Search {
  const preorder = [root];
  const postorder: number[] = [];
  const parent = new Int32Array(count).fill(-1);
  parent[root] = root;
  const stack = [root];
  const pending = [successors(root)];
  // Last successor first, so that reverse post-order follows the source.
  const cursors = [pending[0].length];
  while (stack.length > 0) {
    const top = stack.length - 1;
    if (cursors[top] === 0) {
      postorder.push(stack[top]);
      stack.pop();
      pending.pop();
      cursors.pop();
      continue;
    }
    const next = pending[top][--cursors[top]];
    if (parent[next] >= 0) continue;
    parent[next] = stack[top];
    preorder.push(next);
    stack.push(next);
    pending.push(successors(next));
    cursors.push(pending[top + 1].length);
  }
  return { preorder, postorder, parent };
}

/** The Semi-NCA algorithm. Gives each node's immediate dominator; the root has itself. */
export function immediateDominators(search: Search, predecessors: readonly number[][]): Int32Array {
  const { preorder, parent } = search;
  const number = new Int32Array(parent.length);
  for (let index = 0; index < preorder.length; index++) number[preorder[index]] = index;
  const semi = Int32Array.from(preorder.keys());
  const label = semi.slice();
  const ancestor = Int32Array.from(preorder, (node) => number[parent[node]]);
  const dominator = ancestor.slice();
  const path: number[] = [];
  for (let current = preorder.length - 1; current > 0; current--) {
    for (const predecessor of predecessors[preorder[current]]) {
      const start = number[predecessor];
      for (let step = start; ancestor[step] > current; step = ancestor[step]) path.push(step);
      while (path.length > 0) {
        const step = path.pop() as number;
        label[step] = Math.min(label[step], label[ancestor[step]]);
        ancestor[step] = ancestor[ancestor[step]];
      }
      semi[current] = Math.min(semi[current], label[start]);
    }
    label[current] = semi[current];
  }
  const result = new Int32Array(parent.length);
  for (let current = 0; current < preorder.length; current++) {
    while (dominator[current] > semi[current]) dominator[current] = dominator[dominator[current]];
    result[preorder[current]] = preorder[dominator[current]];
  }
  return result;
}

function numberTree(blocks: readonly Block[]): void {
  // A dominator precedes what it dominates, so sizes add up backwards and numbers are dealt forwards.
  for (let index = blocks.length - 1; index > 0; index--)
    (blocks[index].dominator as Block).treeEnd += blocks[index].treeEnd + 1;
  for (const block of blocks) {
    let next = block.treeStart + 1;
    for (const child of block.dominated) {
      child.treeStart = next;
      next += child.treeEnd + 1;
    }
    block.treeEnd += block.treeStart;
  }
}

/** Fills in predecessors, indexes and dominators. Returns the reachable blocks in reverse post-order. */
export function orderBlocks(entry: Block): Block[] {
  const found = [entry];
  const successors: number[][] = [];
  const predecessors: number[][] = [[]];
  entry.index = 0;
  for (const block of found) {
    for (const successor of block.successors) {
      if (successor.index < 0) {
        successor.index = found.push(successor) - 1;
        predecessors.push([]);
      }
      predecessors[successor.index].push(block.index);
    }
    successors.push(block.successors.map((successor) => successor.index));
  }
  const search = depthFirst(found.length, 0, (node) => successors[node]);
  const dominators = immediateDominators(search, predecessors);
  const blocks = search.postorder.reverse().map((node) => found[node]);
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    if (index > 0) {
      block.dominator = found[dominators[block.index]];
      block.dominator.dominated.push(block);
    }
    block.index = index;
    for (const successor of block.successors) successor.predecessors.push(block);
  }
  numberTree(blocks);
  return blocks;
}

/** Walks the dominator tree so that a block comes after all its predecessors, back edges aside. */
export function walkDominatorTree(
  entry: Block,
  enter: (block: Block) => boolean,
  leave: (block: Block) => void,
): void {
  const stack = [entry];
  const cursors = [enter(entry) ? 0 : entry.dominated.length];
  while (stack.length > 0) {
    const top = stack.length - 1;
    const block = stack[top];
    if (cursors[top] < block.dominated.length) {
      const child = block.dominated[cursors[top]++];
      stack.push(child);
      cursors.push(enter(child) ? 0 : child.dominated.length);
    } else {
      leave(block);
      stack.pop();
      cursors.pop();
    }
  }
}

/** For each edge out of each block, by index: which predecessor of its target it is. */
export function edgePositions(blocks: readonly Block[]): number[][] {
  const seen = new Int32Array(blocks.length);
  return blocks.map((block) => block.successors.map((successor) => seen[successor.index]++));
}

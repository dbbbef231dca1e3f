// Collects how far a function reaches past the pointers that its caller supplies, and into its own locals by the
// numbers and strings that its caller supplies.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { storedRange } from "../ir/ranges";
import { Sort } from "../ir/summary";
import { type Constraint, termRange } from "../paths/conditions";
import { isFork, isHidden, type Path } from "../paths/path";
import type { Touch } from "../paths/sums";
import type { Term } from "../paths/terms";

export class Reaches {
  private readonly found = new Map<string, Touch>();

  constructor(private readonly path: Path) {}

  all(): Touch[] {
    return [...this.found.values()];
  }

  /** Any test may have chosen the offset, so a caller must be able to settle them all. */
  accepts(root: Term): boolean {
    const { midway, history } = this.path;
    if (root.inherited ? root.depth > 1 : root.sort !== Sort.Local || root.size === 0) return false;
    if (midway || history.returnedOnCondition || history.rounds?.item.count) return false;
    for (let link = history.guesses; link; link = link.rest)
      if (isHidden(link.item) && !link.item.exported) return false;
    return true;
  }

  note(touch: Touch): void {
    const { root, start, end } = touch;
    if (Number.isNaN(start.constant + end.constant)) return;
    if (!start.parts.concat(end.parts).every(({ term }) => term.entry)) return;
    const guards = this.guardsOf(touch);
    if (!guards) return;
    // Of those that differ only by a constant, the one that reaches furthest is kept.
    const conditions = guards.map(({ subject, range }) => `${subject.id} ${storedRange(range)}`);
    const key = `${root.id} ${end.parts.map(({ term, scale }) => `${scale}*${term.id}`)} ${conditions}`;
    const known = this.found.get(key);
    if (known ? known.end.constant < end.constant : this.found.size < LIMITS.reaches)
      this.found.set(key, { ...touch, guards });
  }

  private guardsOf({ guards }: Touch): Constraint[] | undefined {
    const found = [...guards];
    for (let link = this.path.history.guesses; link; link = link.rest) {
      const { subjects, exported } = link.item;
      if (!isFork(link.item) || !exported) continue;
      if (found.length > LIMITS.preconditionGuards) return undefined;
      for (const subject of subjects)
        if (!found.some((guard) => guard.subject === subject))
          found.push({ subject, range: termRange(subject) });
    }
    return found.every(({ subject }) => subject.entry) ? found : undefined;
  }
}

// What the unit shows of the values of its static variables.
import { type Declaration, isAggregate } from "../clang/declarations";
import { Kind } from "../clang/nodes";
import { type IrUnit, Op } from "../ir/model";

export class Statics {
  /** The value of each constant integer variable. */
  readonly constants = new Map<Declaration, bigint>();
  private changeable: Set<Declaration> | undefined;

  constructor(private readonly unit: IrUnit) {
    for (const { op, type, a, b } of unit.initialisers)
      if (
        op === Op.Store &&
        type.constant &&
        !type.volatile &&
        a?.storage?.declaration &&
        !isAggregate(a.storage.type) &&
        b?.op === Op.Constant
      )
        this.constants.set(a.storage.declaration, b.constant);
  }

  /** Whether the unit names the variable other than to read its value. No proof may rely on a "no": a debugger can set it. */
  mayChange(variable: Declaration): boolean {
    const { ast } = this.unit;
    if (!this.changeable) {
      this.changeable = new Set();
      for (let node = 0; node < ast.nodeCount; node++)
        if (ast.kind(node) === Kind.Name && ast.kind(ast.parent(node)) !== Kind.Load)
          this.changeable.add(ast.declaration(node));
    }
    return this.changeable.has(variable);
  }

  /** Whether nothing in the program sets the variable, as with a switch for debugging. */
  isSwitch(variable: Declaration): boolean {
    if (variable.kind !== "variable" || variable.storage !== "static" || variable.external) return false;
    return !variable.type.volatile && !this.constants.has(variable) && !this.mayChange(variable);
  }
}

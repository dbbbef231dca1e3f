// A unit's static initialisers, as a function that a simulation runs first.

import { NO_NODE } from "../../clang/nodes";
import { VOID } from "../../ir/integers";
import type { IrFunction, IrUnit, Value } from "../../ir/model";
import { Opcode } from "../ir/code";
import type { FunctionContent } from "../ir/unit";
import type { ExtractedFunction } from "./emitter";
import type { Names } from "./spelling";
import { Translator } from "./translator";

class StartupExtraction extends Translator {
  run(initialisers: readonly Value[]): ExtractedFunction {
    for (const variable of this.ast.declarations) {
      if (variable.kind !== "variable" || variable.storage !== "static" || variable.size <= 0) continue;
      const global = this.emit(Opcode.Global, undefined, undefined, 0, variable.size);
      global.symbol = this.names.holder(variable);
      const known = variable.initial !== null || variable.initialiser !== NO_NODE;
      this.access(known ? Opcode.Clear : Opcode.Havoc, global, 0, variable.type);
      if (variable.initial)
        this.access(
          Opcode.Store,
          global,
          0,
          variable.type,
          variable,
          this.early(Opcode.Constant, variable.initial),
        );
    }
    for (const value of initialisers) {
      // Each initialiser numbers its own values.
      if (value.block !== this.block && value.block.index === 0) this.translated.length = 0;
      this.block = value.block;
      this.translated[value.id] = this.translate(value);
    }
    this.emit(Opcode.Return);
    return this.finish(this.body, false);
  }
}

const NO_BODY = { declaration: { type: VOID }, blocks: [], locals: [], valueCount: 0, returnsTwice: false };

export function extractStartup({ ast, initialisers }: IrUnit, names: Names): FunctionContent {
  const body = NO_BODY as unknown as IrFunction;
  return new StartupExtraction(ast, names, body, false, new Set(), true).run(initialisers).stored.content;
}

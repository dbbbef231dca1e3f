// WEAVEC_ASSUME: proven, contradicted or neither.
import { isInteger } from "../../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import { falseAssumption, type KnownOperand } from "../../findings/messages";
import { type Block, Op, type Site } from "../../ir/model";
import { valueTerm } from "../domains/terms";
import { CERTAIN, type Judgement } from "../judgements";
import type { Values } from "../values/values";
import type { SiteScope } from "./bounds";

function knownOperands(values: Values, site: Site, condition: NodeId): KnownOperand[] {
  const { ast } = values;
  const test = site.instruction.block.predecessors[0]?.condition;
  if (ast.kind(condition) !== Kind.Binary || test?.op !== Op.Compare) return [];
  return [test.a, test.b].flatMap((operand, side) => {
    const written = ast.child(condition, side);
    const value = operand && isInteger(operand.type) ? values.integer(operand).knownValue : undefined;
    if (!operand || value === undefined || ast.kind(written) === Kind.Integer) return [];
    return [{ written, value, node: operand.node === NO_NODE ? written : operand.node }];
  });
}

/** Only once the walk is over is it known which of the two ways out of the test can be taken. */
export function judgeAssumption(
  { values, faults, site }: SiteScope,
  runs: (block: Block) => boolean,
): Judgement {
  const { ast } = values;
  const at = ast.child(site.node, 1);
  // The condition as the user wrote it, inside the macro's `(…) != 0`.
  const written = ast.kind(at) === Kind.Binary ? ast.child(at, 0) : at;
  const proof = runs(site.instruction.block) ? undefined : CERTAIN;
  const operands = proof || runs(site.holds as Block) ? undefined : knownOperands(values, site, written);
  const fault =
    operands && faults.add(site.instruction, "assertion", falseAssumption(ast, written, operands));
  return { kind: "assertion", condition: valueTerm(at), at, proof, fault };
}

// Runs the cases in the named files and folders: npm run cases -- test/cases/heap
import { join, relative } from "node:path";
import { ROOT } from "../tools";
import { findCases } from "./markers";
import { checkCase } from "./runner";

async function main(paths: string[]): Promise<void> {
  const files = (paths.length > 0 ? paths : [join(ROOT, "test/cases")]).flatMap(findCases);
  let failed = 0;
  for (const file of files) {
    const problems = await checkCase(file);
    if (problems.length === 0) continue;
    failed++;
    console.log(`FAIL ${relative(".", file)}\n${problems.join("\n").replace(/^/gm, "  ")}`);
  }
  console.log(`${files.length - failed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}

void main(process.argv.slice(2));

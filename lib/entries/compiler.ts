// weavec-cc and weavec-c++, run once or as a resident worker.

import { decodeCommandLine, ownCommandLine } from "../driver/command-line";
import { runCompiler } from "../driver/compiler/compiler";
import { serve } from "../driver/compiler/worker";
import { processAddon } from "../driver/process-addon";
import { keepFolderNamesWhole } from "../driver/working-folder";
import { saveMemory } from "../pipeline/garbage";

function compile([command, ...args]: string[]): ReturnType<typeof runCompiler> {
  return runCompiler(args, command === "weavec-c++" ? "c++" : "c");
}

processAddon.adoptCaller();
keepFolderNamesWhole();
const words = ownCommandLine();
if (words[0] === "worker") {
  if (words[2] === "saves-memory") saveMemory();
  serve(words[1], (commandLine) => compile(decodeCommandLine(commandLine))).then(() => process.exit());
} else {
  process.exit(compile(words).status);
}

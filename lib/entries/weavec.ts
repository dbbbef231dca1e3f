// The `weavec` command.
import { runWeavec } from "../cli/weavec";
import { ownCommandLine } from "../driver/command-line";
import { processAddon } from "../driver/process-addon";

processAddon.adoptCaller();
runWeavec(ownCommandLine().slice(1)).then((status) => {
  process.exitCode = status;
});

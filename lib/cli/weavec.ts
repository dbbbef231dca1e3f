export async function runWeavec(_args: readonly string[]): Promise<number> {
  console.error("weavec: error: the analyser is not built yet");
  return 1;
}

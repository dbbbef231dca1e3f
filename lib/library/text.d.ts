// Both esbuild and vitest turn such an import into the file's text.
declare module "*.txt?raw" {
  const text: string;
  export default text;
}

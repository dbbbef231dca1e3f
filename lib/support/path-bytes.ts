/** A path for `node:fs`. The addon carries a byte that is not UTF-8 as a lone surrogate, which Node would replace. */
export function pathBytes(path: string): Buffer {
  const parts = path.split(/(\p{Surrogate})/u);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0)) : Buffer.from(part))),
  );
}

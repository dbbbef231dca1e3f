/** A place in the source view. It lives in the address, so that it can be shared and Back works. */
export interface Route {
  file: number;
  line?: number;
  /** An outcome, or `outcome/reason`: the sites to step through. */
  only?: string;
}

export function hrefOf({ file, line, only }: Route): string {
  return `#file=${file}${line ? `&line=${line}` : ""}${only ? `&only=${only}` : ""}`;
}

export function currentRoute(): Route | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("file")) return undefined;
  return {
    file: Number(fields.get("file")),
    line: Number(fields.get("line")) || undefined,
    only: fields.get("only") ?? undefined,
  };
}

// Markdown tables, and the places in a page that take them.

/** The first column is aligned left, and the others right. */
export function table(header: string[], rows: string[][]): string {
  const widths = header.map((_, column) =>
    Math.max(4, ...[header, ...rows].map((row) => row[column].length)),
  );
  const line = (row: string[]): string =>
    `| ${row.map((cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[0]))).join(" | ")} |`;
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (column ? ":" : "-"));
  return [header, rule, ...rows].map(line).join("\n");
}

/** Replaces what stands between `<!-- name -->` and `<!-- end -->` in a page. */
export function fillPage(page: string, made: Map<string, string>): string {
  return page.replace(/<!-- ([\w-]+) -->\n[\s\S]*?<!-- end -->/g, (old, name: string) =>
    made.has(name) ? `<!-- ${name} -->\n${made.get(name)}\n<!-- end -->` : old,
  );
}

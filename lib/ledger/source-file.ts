// The ledger counts columns in bytes. Browsers and SARIF viewers count UTF-16 units.
import { readFileSync, statSync } from "node:fs";
import type { Site } from "./types";

/** Offsets into a line's text, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

const decoder = new TextDecoder();
const TOKEN = /[\p{ID_Continue}$]+|\S/uy;

/** One character for each byte, so that offsets are Clang's and any encoding survives a round trip. */
export function readBytes(path: string): string {
  return readFileSync(path, "latin1");
}

/** Each line with its own ending. Clang ends a line at LF, CRLF or a lone CR. */
export function splitLines(bytes: string): string[] {
  return bytes.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function decoded(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? decoder.decode(Buffer.from(bytes, "latin1")) : bytes;
}

/** Where `text`, which has no white space, ends in `line`. It may go on in the next line. */
function endOfText(line: string, start: number, text: string): number | undefined {
  let at = start;
  for (let index = 0; index < text.length && at < line.length; at++) {
    if (line[at] === text[index]) index++;
    else if (line[at] > " ") return undefined;
  }
  return at > start ? at : undefined;
}

export class SourceFile {
  readonly lines: readonly string[];

  private constructor(private readonly byteLines: readonly string[]) {
    this.lines = byteLines.map((line) => decoded(line).trimEnd());
  }

  /** Null when the file is gone or unreadable: a ledger is still worth showing without its sources. */
  static read(path: string): SourceFile | null {
    try {
      return statSync(path).isFile() ? new SourceFile(splitLines(readBytes(path))) : null;
    } catch {
      return null;
    }
  }

  /** The span of `text` at the position. Where the source reads otherwise, as at a macro, that of one token. */
  span(line: number, column: number, text = ""): Span {
    const bytes = this.byteLines[line - 1] ?? "";
    const content = this.lines[line - 1] ?? "";
    const offset = Math.max(column - 1, 0);
    const start =
      offset > bytes.length || bytes.startsWith(content) ? offset : decoded(bytes.slice(0, offset)).length;
    TOKEN.lastIndex = start;
    return { start, end: endOfText(content, start, text) ?? start + (TOKEN.exec(content)?.[0].length ?? 1) };
  }

  /** A call is marked by its callee and an exit by its keyword, which leaves the operands to their own sites. */
  siteSpan({ line, column, text, callee, boundary }: Site): Span {
    return this.span(line, column, callee || boundary === "exit" ? "" : text);
  }
}

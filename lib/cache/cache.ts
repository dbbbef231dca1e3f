// What a job sees of the cache. Nothing here throws: a cache that cannot be used is one that holds nothing.
import { createHash } from "node:crypto";
import { mayOutgrowFileLimit, removeStore, Store, storePath } from "./store";

/** A digest of WeaveC's sources. The bundler defines it. */
declare const WEAVEC_BUILD: string | undefined;
const BUILD = typeof WEAVEC_BUILD === "string" ? WEAVEC_BUILD : "unbundled";

const CHECKSUM_BYTES = 20;
/** Entries used more recently than this keep their date, so that a warm run writes nothing. */
const TOUCH_AFTER_SECONDS = 600;

/** Stays open between the jobs of a resident process. */
let openStore: Store | undefined;

function closeStore(): void {
  const store = openStore;
  openStore = undefined;
  store?.close();
}

function currentStore(): Store {
  if (mayOutgrowFileLimit()) throw new Error("the limit on file sizes is too low");
  const path = storePath();
  if (openStore && !(openStore.path === path && openStore.isCurrent)) closeStore();
  openStore ??= new Store(path);
  return openStore;
}

/** One key for all that a result depends on. */
export function cacheKey(...parts: readonly (string | Uint8Array)[]): string {
  const digest = createHash("sha256");
  for (const part of parts) {
    digest.update(`${part.length}:`);
    // As UTF-8, paths that differ in a stray byte would look alike.
    if (typeof part === "string") digest.update(part, "utf16le");
    else digest.update(part);
  }
  return digest.digest("base64url");
}

function checksum(key: string, value: Uint8Array): Buffer {
  return createHash("sha1").update(key).update(value).digest();
}

/** Opens the file at the first look, and writes to it only at `commit`. */
export class Cache {
  private store: Store | undefined;
  private failed = false;
  private readonly added = new Map<string, Buffer>();
  private readonly touched = new Set<string>();
  private readonly now = Math.floor(Date.now() / 1000);

  get(name: string): Buffer | undefined {
    const key = BUILD + name;
    const entry = this.attempt((store) => store.read(key));
    if (!entry || !Buffer.isBuffer(entry.value)) return undefined;
    const value = entry.value.subarray(CHECKSUM_BYTES);
    if (!checksum(key, value).equals(entry.value.subarray(0, CHECKSUM_BYTES))) return undefined;
    if (entry.used < this.now - TOUCH_AFTER_SECONDS) this.touched.add(key);
    return value;
  }

  set(name: string, value: Uint8Array): void {
    const key = BUILD + name;
    if (!this.failed) this.added.set(key, Buffer.concat([checksum(key, value), value]));
  }

  commit(): void {
    if (this.added.size + this.touched.size > 0)
      this.attempt((store) => store.write(this.added, this.touched, this.now));
    this.added.clear();
    this.touched.clear();
  }

  private attempt<Result>(use: (store: Store) => Result): Result | undefined {
    if (this.failed) return undefined;
    try {
      this.store ??= currentStore();
      return use(this.store);
    } catch (error) {
      this.failed = true;
      recoverFrom(error);
      return undefined;
    }
  }
}

/** A damaged file is thrown away, so that the next job starts a good one. */
function recoverFrom(error: unknown): void {
  try {
    closeStore();
    if (/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test((error as { code?: string }).code ?? ""))
      removeStore(storePath());
  } catch {
    // Then it stays unusable, which only costs time.
  }
}

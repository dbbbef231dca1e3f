import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import Database from "better-sqlite3";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Cache, cacheKey } from "../../lib/cache/cache";
import { cacheFolder, storePath } from "../../lib/cache/store";
import { workspace } from "../support";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

function privateCache(files = {}) {
  const folder = workspace(files);
  vi.stubEnv("WEAVEC_CACHE_DIR", folder.path("cache"));
  return folder;
}

function store(key: string, value: string | Buffer) {
  const cache = new Cache();
  cache.set(key, Buffer.from(value));
  cache.commit();
}

const stored = (key: string) => new Cache().get(key)?.toString();

test("a value is there for later jobs once it is committed", () => {
  privateCache();
  const cache = new Cache();
  cache.set("a", Buffer.from("one"));
  expect(stored("a")).toBeUndefined();
  cache.commit();
  expect(stored("a")).toBe("one");
  privateCache();
  expect(stored("a")).toBeUndefined();
});

test("the folder follows WEAVEC_CACHE_DIR, then an absolute XDG_CACHE_HOME, then HOME", () => {
  vi.stubEnv("WEAVEC_CACHE_DIR", "");
  vi.stubEnv("HOME", "/home/someone");
  vi.stubEnv("XDG_CACHE_HOME", "relative");
  expect(cacheFolder()).toBe("/home/someone/.cache/weavec");
  vi.stubEnv("XDG_CACHE_HOME", "/var/xdg");
  expect(cacheFolder()).toBe("/var/xdg/weavec");
});

test("keys tell apart every split of the same text, and stray bytes", () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 1 }), fc.string(), (a, b, c) => {
      expect(cacheKey(a + b, c)).not.toBe(cacheKey(a, b + c));
    }),
    { seed: 1 },
  );
  expect(cacheKey("\udc80")).not.toBe(cacheKey("\udc81"));
});

test("a value that was changed on disk is a miss", () => {
  privateCache();
  store("a", "one");
  const database = new Database(storePath());
  database.exec("UPDATE entries SET value = CAST(substr(value, 1, 20) || 'two' AS BLOB)");
  database.close();
  expect(stored("a")).toBeUndefined();
});

test("a file that is no database is replaced", () => {
  privateCache({ "cache/analysis-1.sqlite": "not a database ".repeat(400) });
  expect(stored("a")).toBeUndefined();
  store("a", "one");
  expect(stored("a")).toBe("one");
});

test("a folder that cannot be made is a cache that holds nothing", () => {
  privateCache({ cache: "a file" });
  store("a", "one");
  expect(stored("a")).toBeUndefined();
});

test("while another writer holds the lock, reads work and writes are dropped", () => {
  privateCache();
  store("a", "one");
  const other = new Database(storePath());
  other.exec("BEGIN IMMEDIATE");
  store("b", "two");
  expect(stored("a")).toBe("one");
  other.close();
  expect(stored("b")).toBeUndefined();
});

test("past its limit the cache drops what was used longest ago", () => {
  privateCache();
  vi.stubEnv("WEAVEC_CACHE_MAX_MIB", "1");
  vi.useFakeTimers({ toFake: ["Date"] });
  for (let index = 0; index < 200; index++) {
    vi.advanceTimersByTime(3_600_000);
    const cache = new Cache();
    cache.get("0");
    cache.set(`${index}`, randomBytes(20_000));
    cache.commit();
  }
  expect(["0", "1", "199"].map((key) => stored(key) !== undefined)).toEqual([true, false, true]);
  expect(statSync(storePath()).size).toBeLessThanOrEqual(2 ** 20);
});

test("weavec cache stats counts the entries, and clear removes them", async () => {
  const folder = privateCache();
  const entries = async () => JSON.parse((await folder.weavec("cache", "stats", "--json")).stdout).entries;
  store("a", "one");
  expect(await entries()).toBe(1);
  expect((await folder.weavec("cache", "clear")).status).toBe(0);
  expect(await entries()).toBe(0);
  expect(stored("a")).toBeUndefined();
});

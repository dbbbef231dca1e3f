import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type Folder, failedChecks, WEAVEC_CC, workspace } from "../support";
import { found, OVERFLOW, OVERFLOW_FOUND } from "./programs";

const SOURCES = ["main.c", "fill.c"];

/** The link finds what it finds in local objects, and the checks name the real sources. */
async function expectChecked(folder: Folder) {
  expect(found(await folder.cc("main.o", "fill.o"))).toEqual(OVERFLOW_FOUND);
  await folder.build("main.o", "fill.o", "-Wno-error=weavec");
  expect(failedChecks((await folder.run("./a.out")).stderr)).toMatchObject([{ file: "fill.c", line: 2 }]);
}

test("objects from ccache have their checks and their records", async () => {
  const folder = workspace(OVERFLOW);
  const env = { CCACHE_DIR: folder.path("ccache") };
  for (const source of [...SOURCES, ...SOURCES])
    await folder.mustRun("ccache", [WEAVEC_CC, "-O2", "-c", source], { env });
  const { stdout } = await folder.mustRun("ccache", ["--print-stats"], { env });
  expect([...stdout.matchAll(/_cache_hit\t(\d+)/g)].reduce((sum, [, hits]) => sum + Number(hits), 0)).toBe(2);
  await expectChecked(folder);
});

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

test("objects from a distcc server have their checks and their records", async () => {
  const folder = workspace({ ...OVERFLOW, commands: `${WEAVEC_CC}\n` });
  // Started by root, the server becomes another user.
  chmodSync(folder.root, 0o755);
  const PATH = `${dirname(WEAVEC_CC)}:${process.env.PATH}`;
  const port = await freePort();
  const flags = `--daemon --no-detach --log-stderr --log-level info --jobs 1 --listen 127.0.0.1 --allow 127.0.0.1 --port ${port}`;
  const server = spawn("distccd", flags.split(" "), {
    env: { PATH, DISTCC_CMDLIST: folder.path("commands"), WEAVEC_WORKERS: "0" },
  });
  onTestFinished(() => void server.kill());
  let log = "";
  server.stderr.on("data", (text) => {
    log += text;
  });
  await expect.poll(() => log, { timeout: 30_000 }).toContain("listening on");

  const env = { PATH, DISTCC_HOSTS: `127.0.0.1:${port}`, DISTCC_FALLBACK: "0", DISTCC_DIR: folder.root };
  for (const source of SOURCES) await folder.mustRun("distcc", ["weavec-cc", "-O2", "-c", source], { env });
  await expect.poll(() => log.match(/COMPILE_OK/g)?.length, { timeout: 30_000 }).toBe(2);
  await expectChecked(folder);
  await folder.build("-O2", "-c", "fill.c", "-o", "local.o");
  const code = async (name: string) =>
    (await folder.mustRun("objdump", ["-d", name])).stdout.replace(name, "");
  expect(await code("fill.o")).toBe(await code("local.o"));
});

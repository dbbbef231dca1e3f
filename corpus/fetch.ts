// Gets a project's pinned tarball into the cache, and unpacks it.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { mustRun, run } from "../test/support/process";
import type { Pinned } from "./projects";

/** Outside the checkout, so that every clone shares it. */
export const CACHE =
  process.env.WEAVEC_CORPUS_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "weavec-corpus");
const TARBALLS = join(CACHE, "tarballs");
const APT = join(CACHE, "apt");

/** Options that give apt source lists of its own, so that the system's set-up stays as it is. */
const PRIVATE_APT = [
  "-oDir::Etc::SourceList=/dev/null",
  `-oDir::Etc::SourceParts=${APT}/sources`,
  `-oDir::State::Lists=${APT}/lists`,
  `-oDir::Cache=${APT}/cache`,
];

/** Turns each of the system's Debian repositories into its `deb-src` twin, and reads their indexes. */
async function updateSourceLists(): Promise<void> {
  for (const folder of ["sources", "lists/partial", "cache"])
    mkdirSync(join(APT, folder), { recursive: true });
  const parts = readdirSync("/etc/apt/sources.list.d").map((name) => `sources.list.d/${name}`);
  for (const name of ["sources.list", ...parts]) {
    const path = join("/etc/apt", name);
    if (!/\.(list|sources)$/.test(name) || !existsSync(path)) continue;
    const text = readFileSync(path, "utf8");
    if (!text.includes("debian")) continue;
    const twin = text.replace(/^deb /gm, "deb-src ").replace(/^Types:.*/gm, "Types: deb-src");
    writeFileSync(join(APT, "sources", name.replace("/", "-")), twin);
  }
  await mustRun("apt-get", [...PRIVATE_APT, "update"]);
}

async function download(project: Pinned, cwd: string): Promise<void> {
  if (project.package.startsWith("npm:")) {
    await mustRun("npm", ["pack", `${project.package.slice("npm:".length)}@${project.version}`], { cwd });
    return;
  }
  // No version is asked for: Debian's revisions come and go, while the upstream tarball in them stays.
  const args = [...PRIVATE_APT, "source", "--download-only", "--tar-only", "--only-source", project.package];
  if ((await run("apt-get", args, { cwd })).status === 0) return;
  await updateSourceLists();
  await mustRun("apt-get", args, { cwd });
}

function verify(project: Pinned, path: string): void {
  const found = createHash("sha256").update(readFileSync(path)).digest("hex");
  if (found !== project.sha256) throw new Error(`${path} has SHA-256 ${found}, not ${project.sha256}`);
}

async function fetchTarball(project: Pinned): Promise<string> {
  const cached = join(TARBALLS, project.tarball);
  if (existsSync(cached)) {
    verify(project, cached);
    return cached;
  }
  mkdirSync(TARBALLS, { recursive: true });
  const scratch = mkdtempSync(join(CACHE, "download-"));
  try {
    await download(project, scratch);
    verify(project, join(scratch, project.tarball));
    renameSync(join(scratch, project.tarball), cached);
    return cached;
  } catch (error) {
    throw new Error(
      `cannot fetch ${project.name}; put ${project.tarball} in ${TARBALLS}\n${(error as Error).message}`,
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Replaces `folder` by the project's pristine source. */
export async function unpack(project: Pinned, folder: string): Promise<void> {
  const tarball = await fetchTarball(project);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await mustRun("tar", ["-xf", tarball, "--strip-components=1", "--no-same-owner"], { cwd: folder });
}

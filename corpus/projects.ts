// The pinned projects. Their recipes are shell commands, run in the source root with CC, CXX, CFLAGS and WORKLOADS set.
import { join } from "node:path";
import extended from "./extended.json";
import core from "./projects.json";

export interface Pinned {
  name: string;
  /** A Debian source package, or `npm:<name>`. */
  package: string;
  version: string;
  tarball: string;
  sha256: string;
}

/** Units that compile alone. `prepare` runs with plain Clang, and the shell expands `sources` and `flags`. */
export interface Units {
  prepare?: string;
  sources: string;
  flags: string;
}

export interface Project extends Pinned {
  buildSystem: string;
  /** Debian packages that the recipes need, beyond those of `npm test`. */
  needs?: string;
  /** Run before `build`. */
  configure?: string;
  /** The files that hold what `configure` found. */
  configured?: string;
  build: string;
  test: string;
  /** For the identity check and for injected bugs. */
  units?: Units;
  bench?: Workload;
}

export interface Workload {
  /** Whether WeaveC was ever profiled or tuned on it. At most half of the workloads may be. */
  tuned: boolean;
  /** Whether it is among the published build times. */
  timesBuild: boolean;
  /** Configures, and makes the input: once for all compilers, with plain Clang and untimed. */
  prepare?: string;
  /** Replaces the project's own. */
  build?: string;
  /** The file whose code is measured. */
  program: string;
  run: string;
  expect: string;
}

export const CORE: Project[] = core;
export const EXTENDED: Project[] = extended;
export const WORKLOADS = join(__dirname, "workloads");

const SETS: Record<string, Project[]> = {
  /** What `npm test` has time for. */
  quick: CORE.filter(({ name }) => !["sqlite", "cjson"].includes(name)),
  core: CORE,
  extended: EXTENDED,
  all: [...CORE, ...EXTENDED],
  tuned: [...CORE, ...EXTENDED].filter(({ bench }) => bench?.tuned),
};

/** The projects meant by names of projects and of sets. */
export function selectProjects(names: string[]): Project[] {
  return names.flatMap((name) => {
    const chosen = SETS[name] ?? SETS.all.find((project) => project.name === name);
    if (chosen) return chosen;
    const known = [...Object.keys(SETS), ...SETS.all.map((project) => project.name)];
    throw new Error(`unknown project '${name}': choose from ${known.join(", ")}`);
  });
}

export interface Compiler {
  cc: string;
  cxx: string;
  flags: string;
}

export function recipeEnvironment({ cc, cxx, flags }: Compiler): NodeJS.ProcessEnv {
  return { CC: cc, CXX: cxx, CFLAGS: flags, WORKLOADS, LC_ALL: "C.UTF-8", ASAN_OPTIONS: "detect_leaks=0" };
}

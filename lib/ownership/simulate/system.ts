// Models of descriptors, mappings and directories. Their files are those of the streams.

import { End } from "../ir/summary";
import { MAPPING } from "../paths/terms";
import { Halt } from "./memory";
import { fileAt, openStream, Stream, type StreamUser } from "./streams";
import { byName, type Model } from "./strings";
import type { File } from "./world";

/** Linux's values, and where `st_size` and `d_name` lie. */
const [O_ACCMODE, O_TRUNC, O_APPEND, MAP_FIXED, MAP_ANONYMOUS] = [3, 0o1000, 0o2000, 0x10, 0x20];
const [ST_SIZE, STAT_BYTES, D_NAME, DIRENT_BYTES] = [48, 128, 19, 280];
const [S_IFREG, S_IFDIR] = [0o100644, 0o40755];
/** It is at one of these, by the CPU. The other has the number of links or the owner. */
const ST_MODE = [16, 24];
const [EIO, PAGE] = [5, 4096];
/** Directories are empty once this many files are open, so that a walk of the tree ends. */
const OPEN_FILES = 4;

function streamOf(run: StreamUser, descriptor: number): Stream {
  const stream = descriptor === 0 ? run.stream() : run.opened.get(descriptor);
  if (!stream) throw new Halt();
  return stream;
}

function descriptorFor({ opened }: StreamUser, stream: Stream): number {
  const descriptor = opened.size + 3;
  opened.set(descriptor, stream);
  return descriptor;
}

function failure(run: StreamUser): number {
  run.memory.store(run.global("errno"), EIO, 4);
  return -1;
}

function describe({ memory }: StreamUser, status: number, { text }: File, mode = S_IFREG): number {
  memory.fill(status, STAT_BYTES);
  for (const offset of ST_MODE) memory.store(status + offset, mode, 4);
  memory.store(status + ST_SIZE, text.length);
  return 0;
}

function map(
  run: StreamUser,
  _: number,
  size: number,
  __: number,
  flags: number,
  descriptor: number,
): number {
  if (flags & MAP_FIXED || !(size > 0)) throw new Halt();
  const text = flags & MAP_ANONYMOUS ? "" : streamOf(run, descriptor).file.text.slice(0, size);
  return run.memory.write(run.memory.allocate(Math.ceil(size / PAGE) * PAGE, MAPPING, run.now), text);
}

export const SYSTEM_MODELS = byName<Model<StreamUser>>({
  open: (run, path, flags) => {
    const how = flags & O_TRUNC ? "w" : flags & O_APPEND ? "a" : flags & O_ACCMODE ? "+" : "r";
    const stream = new Stream(fileAt(run, path, how));
    if (how === "a") stream.position = stream.file.text.length;
    return run.world.fails(run.now) ? failure(run) : descriptorFor(run, stream);
  },
  read: (run, descriptor, buffer, size) => {
    const bytes = streamOf(run, descriptor).take(size);
    run.memory.write(buffer, bytes);
    return bytes.length;
  },
  write: (run, descriptor, buffer, size) => {
    const bytes = run.memory.read(buffer, size);
    if (bytes === undefined && run.opened.has(descriptor)) throw new Halt();
    return run.world.fails(run.now) ? failure(run) : (run.opened.get(descriptor)?.put(bytes ?? "") ?? size);
  },
  close: () => 0,
  fdopen: (run, descriptor) => {
    const { file, position } = streamOf(run, descriptor);
    return openStream(run, file, position);
  },
  fileno: (run, stream) => (run.opened.has(stream) ? descriptorFor(run, run.stream(stream)) : undefined),
  fstat: (run, descriptor, status) => describe(run, status, streamOf(run, descriptor).file),
  "stat lstat": (run, path, status) =>
    run.world.pick(4) === 3
      ? failure(run)
      : describe(run, status, fileAt(run, path, "r"), run.world.pick(3) === 2 ? S_IFDIR : S_IFREG),
  mmap: map,
  munmap: (run, address, size) => {
    const region = run.memory.live(address);
    if (region.name !== MAPPING || region.address !== address || region.size - size >= PAGE) throw new Halt();
    run.end(address, End.Freed);
    return 0;
  },
  opendir: (run) => {
    const { world, opened } = run;
    const count = opened.size < OPEN_FILES ? world.random(4) : 0;
    const names = new Set([".", "..", ...Array.from({ length: count }, world.words.operand)]);
    const directory = run.allocate(DIRENT_BYTES, "closedir");
    if (directory) opened.set(directory, new Stream({ text: `${[...names].join("/")}/` }));
    return directory;
  },
  readdir: (run, directory) => {
    const name = streamOf(run, directory).take(DIRENT_BYTES, "/");
    run.memory.fill(directory, D_NAME);
    run.memory.write(directory + D_NAME, name.replace("/", "\0"));
    return name ? directory : 0;
  },
});

// Compilation databases, read by libclang. The only file that uses FFI, and it loads that on first use.
import { join } from "node:path";

export interface CompileCommand {
  directory: string;
  file: string;
  /** The compiler comes first. */
  words: string[];
}

type Handle = Buffer;
type Functions = Record<string, (...values: unknown[]) => never>;

/** A `CXString` is returned by value. ffi-napi asks only that a struct's type list its fields. */
function stringType(pointer: unknown, unsigned: unknown): object {
  return {
    size: 16,
    alignment: 8,
    indirection: 1,
    fields: { data: { type: pointer }, flags: { type: unsigned } },
    get: (memory: Buffer, offset: number): Buffer => Buffer.from(memory.subarray(offset, offset + 16)),
    set: (memory: Buffer, offset: number, value: Buffer): number => value.copy(memory, offset),
  };
}

function load(llvmPrefix: string): Functions {
  const { Library, types } = require("ffi-napi");
  const text = stringType(types.size_t, types.uint);
  return Library(join(llvmPrefix, "lib/libclang"), {
    clang_CompilationDatabase_fromDirectory: ["pointer", ["string", "pointer"]],
    clang_CompilationDatabase_dispose: ["void", ["pointer"]],
    clang_CompilationDatabase_getAllCompileCommands: ["pointer", ["pointer"]],
    clang_CompileCommands_dispose: ["void", ["pointer"]],
    clang_CompileCommands_getSize: ["uint", ["pointer"]],
    clang_CompileCommands_getCommand: ["pointer", ["pointer", "uint"]],
    clang_CompileCommand_getDirectory: [text, ["pointer"]],
    clang_CompileCommand_getFilename: [text, ["pointer"]],
    clang_CompileCommand_getNumArgs: ["uint", ["pointer"]],
    clang_CompileCommand_getArg: [text, ["pointer", "uint"]],
    clang_getCString: ["string", [text]],
    clang_disposeString: ["void", [text]],
  });
}

/** The package is optional: it compiles neither as C++20, as Node 24 has it, nor against a shared libuv. */
export function hasFfi(): boolean {
  try {
    require("ffi-napi");
    return true;
  } catch {
    return false;
  }
}

/** Undefined if the folder holds no database that libclang can read. It prints the reason itself. */
export function readCompileCommands(folder: string, llvmPrefix: string): CompileCommand[] | undefined {
  const clang = load(llvmPrefix);
  const take = (text: Handle): string => {
    const value: string = clang.clang_getCString(text);
    clang.clang_disposeString(text);
    return value;
  };
  const status = Buffer.alloc(4);
  const database: Handle = clang.clang_CompilationDatabase_fromDirectory(folder, status);
  if (status.readInt32LE() !== 0) return undefined;

  const list: Handle = clang.clang_CompilationDatabase_getAllCompileCommands(database);
  const commands = Array.from({ length: clang.clang_CompileCommands_getSize(list) }, (_, index) => {
    const command: Handle = clang.clang_CompileCommands_getCommand(list, index);
    return {
      directory: take(clang.clang_CompileCommand_getDirectory(command)),
      file: take(clang.clang_CompileCommand_getFilename(command)),
      words: Array.from({ length: clang.clang_CompileCommand_getNumArgs(command) }, (_, position) =>
        take(clang.clang_CompileCommand_getArg(command, position)),
      ),
    };
  });
  clang.clang_CompileCommands_dispose(list);
  clang.clang_CompilationDatabase_dispose(database);
  return commands;
}

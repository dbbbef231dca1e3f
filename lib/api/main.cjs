// The package's main file. It is not built, so that it can say when the rest is not.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "../..");
if (!existsSync(join(root, "dist/api.cjs"))) {
  const message = `WeaveC is not built. Build it with: node '${join(root, "scripts/build.mjs")}'`;
  throw Object.assign(new Error(message), { code: "WEAVEC_NOT_INSTALLED" });
}

// ES modules can import only the names that they find written here.
const {
  analyze,
  compile,
  ledgerSchema,
  WeavecError,
  OptionError,
  CrashError,
  NotInstalledError,
} = require("../../dist/api.cjs");
module.exports = { analyze, compile, ledgerSchema, WeavecError, OptionError, CrashError, NotInstalledError };

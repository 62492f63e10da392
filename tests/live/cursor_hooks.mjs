// Puts a project's hook files to the loader in Cursor's SDK, which needs no account and no network.
// Arguments: the package's dist/esm folder, then each project. Prints the events that loaded, for each.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [dist, ...projects] = process.argv.slice(2);
const EXECUTOR = "./src/agent/local-executor.ts";

// The SDK does not export its loader, so a copy of the package's own files is made to.
function changed(name, change) {
  const file = path.join(dist, name);
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
}
const chunks = fs.readdirSync(dist).filter((name) => /^\d+\.js$/.test(name));
const holder = chunks.find((name) => fs.readFileSync(path.join(dist, name), "utf8").includes("loadProjectHooks"));
changed(holder, (text) => text.replace(/class (\w+)\{constructor\(\w,\w,\w\)\{this\.fileReader=/, "globalThis.loaderClass=()=>$1;$&"));
changed("index.js", (text) => text.replace(/(\w+)\.u=\w=>/, "globalThis.bundle=$1,$&"));

await import(pathToFileURL(path.join(dist, "index.js")));
await Promise.all(chunks.map((name) => globalThis.bundle.e(parseInt(name)).catch(() => {})));
await globalThis.bundle(EXECUTOR);

const files = { exists: async (file) => fs.existsSync(file), readFile: async (file) => fs.readFileSync(file, "utf8") };
const quiet = { warn() {}, info() {} };
const loaded = [];
for (const project of projects) {
  const paths = { projectConfigPath: path.join(project, ".cursor/hooks.json") };
  const config = await new (globalThis.loaderClass())(files, paths, quiet).load();
  loaded.push(config.projectHooks?.hooks ?? null);
}
console.log(JSON.stringify(loaded));
process.exit(0);

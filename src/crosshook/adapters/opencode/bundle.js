// Written by `crosshook bundle`. It starts the hooks, and adds the plugin's other parts to opencode's config.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

const ROOT = dirname(fileURLToPath(import.meta.url))
const rooted = (_, value) => (typeof value === "string" ? value.replaceAll("{plugin}", () => ROOT) : value)
const read = (...path) => JSON.parse(readFileSync(join(ROOT, ...path), "utf8"), rooted)
const has = (name) => existsSync(join(ROOT, name))
const readAll = (folder) =>
  Object.fromEntries((has(folder) ? readdirSync(join(ROOT, folder)) : []).map((file) => [basename(file, ".json"), read(folder, file)]))

// opencode has expanded its own config before a plugin adds to it.
const expanded = (_, value) => (typeof value === "string" ? value.replace(/\{env:(\w+)\}/g, (_, name) => process.env[name] ?? "") : value)

export const plugin = async (input) => {
  process.env[`CROSSHOOK_PLUGIN_${read("package.json").name.toUpperCase().replaceAll("-", "_")}`] = ROOT
  return {
    ...(has("policy/.crosshook") ? await (await import("./hooks.js")).crosshook(input) : {}),
    config: async (config) => {
      config.command = { ...readAll("commands"), ...config.command }
      config.agent = { ...readAll("agents"), ...config.agent }
      if (has("mcp.json")) config.mcp = { ...JSON.parse(JSON.stringify(read("mcp.json").mcpServers), expanded), ...config.mcp }
      if (has("skills")) config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), join(ROOT, "skills")] }
    },
  }
}

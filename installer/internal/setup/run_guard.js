// Written by `guard install`, which overwrites any change. `guard uninstall` removes it.
import { spawnSync } from "node:child_process"

// A guard that is missing or broken stops nothing, and says so.
function runGuard({ tool, args, directory, sessionID }) {
  if (!new RegExp("^(" + "GUARD_TOOLS" + ")$").test(tool)) return {}
  const input = JSON.stringify({ tool, sessionID, args, directory })
  const run = spawnSync("GUARD_BINARY", ["hook", "GUARD_AGENT"], { input, encoding: "utf8", timeout: 10000 })
  try {
    if (run.error || run.status !== 0) throw run.error ?? new Error(`exit ${run.signal ?? run.status}`)
    return JSON.parse(run.stdout || "{}")
  } catch (error) {
    return { systemMessage: `guard: the command was not checked (${error.message}); run \`guard doctor\`` }
  }
}

// Amp's tools vary by model, so its helpers say what a call does.
function describe(helpers, call) {
  const shell = helpers.shellCommandFromToolCall(call)
  if (shell) return { tool: "bash", args: { command: shell.command, workdir: shell.dir } }
  const paths = helpers.filesModifiedByToolCall?.(call)?.map((uri) => helpers.filePathFromURI(uri))
  return paths?.length ? { tool: "edit", args: { paths } } : {}
}

// Amp has no answer for "no opinion": its "allow" is how a plugin stands aside.
export default (amp) => {
  amp.on("tool.call", async (call, context) => {
    const answer = runGuard({ ...describe(amp.helpers, call), directory: process.cwd(), sessionID: call.thread?.id })
    if (answer.systemMessage) context.ui?.notify?.(answer.systemMessage)?.catch?.(() => {})
    if (!answer.permissionDecision) return { action: "allow" }
    const message = answer.permissionDecisionReason
    const canAsk = answer.permissionDecision === "ask" && amp.activeThread?.current?.id === call.thread?.id
    try {
      if (canAsk && (await context.ui.confirm({ title: "guard", message }))) return { action: "allow" }
    } catch {
      // Without anyone to ask, the answer is no.
    }
    return { action: "reject-and-continue", message }
  })
}

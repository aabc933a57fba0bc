// Amp has no answer for "no opinion": its "allow" is how a plugin stands aside.
export default (amp) => {
  amp.on("tool.call", async (call, context) => {
    const shell = amp.helpers.shellCommandFromToolCall(call)
    const answer = shell ? runGuard(shell.command, process.cwd(), shell.dir) : {}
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

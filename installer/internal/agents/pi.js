export default (pi) => {
  pi.on("tool_call", async (call, context) => {
    const sessionID = context.sessionManager?.getSessionId?.()
    const answer = runGuard({ tool: call.toolName, args: call.input, directory: context.cwd, sessionID })
    if (answer.systemMessage && context.hasUI) context.ui.notify(answer.systemMessage, "warning")
    if (!answer.permissionDecision) return
    const reason = answer.permissionDecisionReason
    if (answer.permissionDecision === "ask" && context.hasUI && (await context.ui.confirm("guard", reason))) return
    return { block: true, reason }
  })
}

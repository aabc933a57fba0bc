export default (pi) => {
  pi.on("tool_call", async (call, context) => {
    if (call.toolName !== "bash") return
    const sessionID = context.sessionManager?.getSessionId?.()
    const answer = runGuard({ command: call.input.command, directory: context.cwd, sessionID })
    if (answer.systemMessage && context.hasUI) context.ui.notify(answer.systemMessage, "warning")
    if (!answer.permissionDecision) return
    const reason = answer.permissionDecisionReason
    if (answer.permissionDecision === "ask" && context.hasUI && (await context.ui.confirm("guard", reason))) return
    return { block: true, reason }
  })
}

export default (pi) => {
  pi.on("tool_call", async (call, context) => {
    if (call.toolName !== "bash") return
    const answer = runGuard(call.input.command, context.cwd)
    if (answer.systemMessage && context.hasUI) context.ui.notify(answer.systemMessage, "warning")
    if (!answer.permissionDecision) return
    const reason = answer.permissionDecisionReason
    if (answer.permissionDecision === "ask" && context.hasUI && (await context.ui.confirm("guard", reason))) return
    return { block: true, reason }
  })
}

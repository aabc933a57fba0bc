export const Guard = async ({ directory, client }) => ({
  "tool.execute.before": async ({ tool, sessionID }, { args }) => {
    if (tool !== "bash") return
    const answer = runGuard({ command: args.command, directory, workdir: args.workdir, sessionID })
    if (answer.systemMessage) {
      client?.tui?.showToast?.({ body: { message: answer.systemMessage, variant: "warning" } })?.catch?.(() => {})
    }
    if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason)
  },
})

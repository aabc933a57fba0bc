export const Guard = async ({ directory, client }) => ({
  "tool.execute.before": async ({ tool, sessionID }, { args }) => {
    const answer = runGuard({ tool, args, directory, sessionID })
    if (answer.systemMessage) {
      client?.tui?.showToast?.({ body: { message: answer.systemMessage, variant: "warning" } })?.catch?.(() => {})
    }
    if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason)
  },
})

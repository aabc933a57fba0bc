export const Guard = async ({ directory, client }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool !== "bash") return
    const answer = runGuard(args.command, directory, args.workdir)
    if (answer.systemMessage) {
      client?.tui?.showToast?.({ body: { message: answer.systemMessage, variant: "warning" } })?.catch?.(() => {})
    }
    if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason)
  },
})

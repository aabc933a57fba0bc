package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"guard/guard"
	"guard/release/fleet"
)

// Each write to the store makes much garbage, and each collection walks every machine's record.
// With half as many collections, 10,000 machines take about 15 MB more, and less CPU time.
const serverHeapGrowth = 200

func fleetServeCommand(here guard.Workstation) *cobra.Command {
	server := fleet.Server{
		EnrollToken:  here.Getenv("GUARD_ENROLL_TOKEN"),
		AdminToken:   here.Getenv("GUARD_ADMIN_TOKEN"),
		ViewToken:    here.Getenv("GUARD_VIEW_TOKEN"),
		KeepHistory:  fleet.DefaultKeepHistory,
		ChannelToken: here.Getenv("GUARD_CHANNEL_TOKEN"),
		Webhook:      fleet.Webhook{URL: here.Getenv("GUARD_WEBHOOK_URL")},
		Log:          log.New(os.Stdout, "", 0),
	}
	command := &cobra.Command{
		Use:   "serve --data DIR [--listen ADDR]",
		Short: "Collect the workstations' reports, and serve the fleet page",
		Long: `Collects the workstations' reports, and serves the fleet page, /metrics and /healthz.

Workstations enrol with GUARD_ENROLL_TOKEN, and reading takes GUARD_ADMIN_TOKEN. A token that
is not set is made at the first start, and kept in the data folder. GUARD_VIEW_TOKEN, if set,
can read too, but changes nothing and takes no backup.

With GUARD_WEBHOOK_URL set, it posts there when a machine becomes unprotected or recovers, and
before the channel expires.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			debug.SetGCPercent(serverHeapGrowth)
			ctx, stop := interruptible()
			defer stop()
			return server.Serve(ctx)
		},
	}
	flags := command.Flags()
	flags.StringVar(&server.Data, "data", "", "keep the store in this `folder`")
	flags.StringVar(&server.Listen, "listen", "127.0.0.1:8470", "listen on this `address`")
	flags.StringVar(&server.Channel, "channel", "",
		"also serve this channel `folder` under /channel/; GUARD_CHANNEL_TOKEN makes it private")
	flags.StringVar(&server.TLSCert, "tls-cert", "", "serve HTTPS with this certificate `file`")
	flags.StringVar(&server.TLSKey, "tls-key", "", "the certificate's key `file`")
	flags.DurationVar(&server.SilentAfter, "silent-after", 2*time.Hour+15*time.Minute,
		"call a machine silent after this long without a report")
	flags.Var((*days)(&server.KeepHistory), "keep-history", "keep the history's events for this long")
	flags.BoolVar(&server.LiveProof, "live-proof", false,
		"have every machine prove the hook live when an agent's version changes")
	flags.StringVar(&server.Webhook.FleetURL, "url", "",
		"put this `address` of the server into the webhook's links and fixes")
	flags.StringVar(&server.Webhook.Format, "webhook-format", "",
		"post in this `format`: slack, teams or json (default by the address's host)")
	flags.DurationVar(&server.Webhook.Interval, "webhook-interval", time.Minute,
		"leave this long between two messages")
	flags.DurationVar(&server.Webhook.SilentAfter, "webhook-silent-after", 7*24*time.Hour,
		"post about a machine after this long without a report")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	_ = command.MarkFlagRequired("data") // It fails only for a flag that does not exist.
	return command
}

func fleetTestWebhookCommand(here guard.Workstation) *cobra.Command {
	action := func(ctx context.Context, admin fleet.Admin, _ []string) error {
		err := admin.TestWebhook(ctx)
		if err != nil {
			return err
		}
		fmt.Println("The server sent a test message, and the receiver accepted it.")
		return nil
	}
	return adminCommand(here, "test-webhook", "Have the server post a test message", cobra.NoArgs, action)
}

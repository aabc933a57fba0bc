package fleet

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/server"
	"guard/release/fleet/internal/webhook"
	"guard/release/internal/transport"
)

// Webhook is where a server posts changes, and how.
type Webhook struct {
	// URL is a secret. Without it, nothing is posted.
	URL string
	// FleetURL is where people reach the server, for the links and fixes in messages. It may be empty.
	FleetURL string
	// Format is "slack", "teams" or "json". If it is empty, the URL's host decides.
	Format string
	// Interval is the least time from one message to the next.
	Interval time.Duration
	// SilentAfter is how long a machine may go without a report before that is posted.
	SilentAfter time.Duration
}

// receiver returns nil if there is no webhook.
func (w Webhook) receiver() (*webhook.Receiver, error) {
	hasURL := strings.TrimSpace(w.URL) != ""
	switch {
	case !hasURL && w.Format != "":
		return nil, errors.New("--webhook-format needs the webhook's address; set GUARD_WEBHOOK_URL")
	case !hasURL:
		return nil, nil
	case w.Interval <= 0:
		return nil, errors.New("--webhook-interval must be above zero, such as 1m")
	case w.SilentAfter <= 0:
		return nil, errors.New("--webhook-silent-after must be above zero, such as 168h")
	}
	if w.FleetURL != "" {
		_, err := transport.Check(w.FleetURL)
		if err != nil || strings.ContainsAny(w.FleetURL, "?#<>| ") {
			return nil, errors.New("--url must be the server's address, such as https://fleet.example.com")
		}
	}
	receiver, err := webhook.NewReceiver(w.URL, w.Format)
	if err != nil {
		return nil, err
	}
	receiver.FleetURL = strings.TrimRight(w.FleetURL, "/")
	return receiver, nil
}

// startWebhook delivers events in the background, until stop is called.
func (s Server) startWebhook(ctx context.Context, config server.Config) (stop func(), err error) {
	if config.Webhook == nil {
		s.Log.Print("No webhook is set; GUARD_WEBHOOK_URL sets one")
		return func() {}, nil
	}
	err = config.Registry.Outbox.Start(s.Webhook.SilentAfter)
	if err != nil {
		return nil, err
	}
	s.Log.Printf("Posting changes to GUARD_WEBHOOK_URL, in the format %s", config.Webhook.Format())
	if s.Webhook.FleetURL == "" {
		s.Log.Print("Its messages have no links; --url gives the address by which people reach this server")
	}
	sender := webhook.Sender{
		Outbox:   config.Registry.Outbox,
		Receiver: config.Webhook,
		Interval: s.Webhook.Interval,
		Log:      s.Log,
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { sender.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}, nil
}

// TestWebhook has the server send a test message, and returns why it was not delivered.
func (a Admin) TestWebhook(ctx context.Context) error {
	return a.call(ctx, http.MethodPost, api.WebhookTestPath, nil, new(struct{}))
}

package release

// This file keeps the names of the first release working. Nothing in guard itself may use them.

import (
	"context"

	"guard/installer"
)

// Client is a Subscriber with its installer embedded.
//
// Deprecated: Use Subscriber.
type Client struct {
	installer.Installer //nolint:staticcheck // The embedded type is part of the released API.
	Progress            func(done, total int64)
}

func (c Client) subscriber() Subscriber {
	scope := installer.Scope{Workstation: c.Workstation, System: c.System, Executable: c.Executable, Version: c.Version}
	return Subscriber{Scope: scope, Progress: c.Progress}
}

// Status calls [Subscriber.Status].
func (c Client) Status() (Status, error) { return c.subscriber().Status() }

// Location calls [Subscriber.Location].
func (c Client) Location() string { return c.subscriber().Location() }

// IsPrivate calls [Subscriber.IsPrivate].
func (c Client) IsPrivate() bool { return c.subscriber().IsPrivate() }

// Findings calls [Subscriber.Findings].
func (c Client) Findings() []installer.Finding { return c.subscriber().Findings() }

// Join calls [Subscriber.Join].
func (c Client) Join(ctx context.Context, location, rootKey string) (Result, error) {
	return c.subscriber().Join(ctx, location, rootKey)
}

// Update calls [Subscriber.Update].
func (c Client) Update(ctx context.Context) (Result, error) { return c.subscriber().Update(ctx) }

// Check calls [Subscriber.Check].
func (c Client) Check(ctx context.Context) (Result, error) { return c.subscriber().Check(ctx) }

// Rollback calls [Subscriber.Rollback].
func (c Client) Rollback(ctx context.Context) (Result, error) { return c.subscriber().Rollback(ctx) }

package fleet

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"guard/internal/files"
	"guard/internal/textfmt"
	"guard/release/fleet/internal/registry"
	"guard/release/fleet/internal/server"
)

// Server is what `guard fleet serve` runs.
type Server struct {
	// Listen is host:port, and Data the folder of the store.
	Listen, Data string
	// Channel is a folder to serve under /channel/. ChannelToken makes it private.
	Channel, ChannelToken string
	// Tokens that are empty are read from the data folder, and made there at first.
	EnrollToken, AdminToken string
	// ViewToken can only read. There is none unless it is given.
	ViewToken       string
	KeepHistory     time.Duration
	TLSCert, TLSKey string
	SilentAfter     time.Duration
	LiveProof       bool
	Webhook         Webhook
	Log             *log.Logger
}

// Serve runs until ctx ends.
func (s Server) Serve(ctx context.Context) error {
	secure, err := s.tlsConfig()
	if err != nil {
		return err
	}
	info, err := os.Stat(s.Channel)
	if s.Channel != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--channel %s is not a folder; create it, or publish to it first", s.Channel)
	}
	if s.SilentAfter <= 0 {
		return errors.New("--silent-after must be above zero, such as 2h15m")
	}
	receiver, err := s.Webhook.receiver()
	if err != nil {
		return err
	}
	err = os.MkdirAll(s.Data, 0o700)
	if err != nil {
		return err
	}
	config := server.Config{
		Channel:   &server.Channel{Dir: s.Channel, Token: strings.TrimSpace(s.ChannelToken)},
		ViewToken: strings.TrimSpace(s.ViewToken),
		Webhook:   receiver,
		LiveProof: s.LiveProof,
		Log:       s.Log,
	}
	options := registry.Options{
		SilentAfter:   s.SilentAfter,
		KeepHistory:   s.KeepHistory,
		Manifest:      config.Channel.Manifest,
		KeyListExpiry: config.Channel.KeyListExpiry,
		Now:           time.Now,
	}
	config.Registry, err = registry.Open(filepath.Join(s.Data, "fleet.db"), options)
	if err != nil {
		return err
	}
	defer func() { _ = config.Registry.Close() }() // Every write was synced when it was made.
	config.EnrollToken, err = s.token(s.EnrollToken, "GUARD_ENROLL_TOKEN", "enroll-token")
	if err != nil {
		return err
	}
	config.AdminToken, err = s.token(s.AdminToken, "GUARD_ADMIN_TOKEN", "admin-token")
	if err != nil {
		return err
	}
	if config.AdminToken == config.EnrollToken || config.AdminToken == config.Channel.Token {
		return errors.New("the admin token must differ from the tokens that every workstation gets")
	}
	otherTokens := []string{config.AdminToken, config.EnrollToken, config.Channel.Token}
	if config.ViewToken != "" && slices.Contains(otherTokens, config.ViewToken) {
		return errors.New("GUARD_VIEW_TOKEN must differ from the server's other tokens")
	}
	switch {
	case s.Channel == "":
		s.Log.Print("No channel is served; --channel DIR serves one")
	case config.Channel.Token == "":
		s.Log.Printf("Serving %s at /channel, to anyone", s.Channel)
	default:
		s.Log.Printf("Serving %s at /channel, to holders of GUARD_CHANNEL_TOKEN", s.Channel)
	}
	stopWebhook, err := s.startWebhook(ctx, config)
	if err != nil {
		return err
	}
	defer stopWebhook()
	stopTending := s.tendHistory(ctx, config.Registry)
	defer stopTending()
	return s.listen(ctx, &http.Server{
		Handler:           server.New(config),
		TLSConfig:         secure,
		ErrorLog:          s.Log,
		MaxHeaderBytes:    16 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       20 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       30 * time.Second,
	})
}

func (s Server) listen(ctx context.Context, web *http.Server) error {
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another HOST:PORT with --listen", err)
	}
	ended := make(chan error, 1)
	if web.TLSConfig != nil {
		s.Log.Printf("Listening on https://%s", listener.Addr())
		go func() { ended <- web.ServeTLS(listener, "", "") }()
	} else {
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			s.Log.Print("warning: workstations refuse plain HTTP beyond loopback; " +
				"give --tls-cert and --tls-key, or put a proxy with TLS in front")
		}
		s.Log.Printf("Listening on http://%s", listener.Addr())
		go func() { ended <- web.Serve(listener) }()
	}
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = web.Shutdown(grace) // What has not finished by then is cut off, and was not acknowledged.
	return web.Close()
}

// token never logs a secret, since a service's output is kept and passed around.
func (s Server) token(given, variable, name string) (string, error) {
	const shortest = 16
	given = strings.TrimSpace(given)
	if given != "" {
		if len(given) < shortest {
			s.Log.Printf("warning: %s is short enough to guess; use %d characters or more", variable, shortest)
		}
		return given, nil
	}
	file := filepath.Join(s.Data, name)
	stored, err := os.ReadFile(file)
	token := strings.TrimSpace(textfmt.TrimBOM(string(stored)))
	if errors.Is(err, fs.ErrNotExist) || err == nil && token == "" {
		token = rand.Text()
		err = files.WriteFile(file, []byte(token+"\n"), 0o600)
	}
	if err == nil {
		s.Log.Printf("The value for %s is in %s", variable, file)
	}
	return token, err
}

// tlsConfig reads the certificate again each minute, so that a renewal needs no restart.
func (s Server) tlsConfig() (*tls.Config, error) {
	if s.TLSCert == "" && s.TLSKey == "" {
		return nil, nil
	}
	first, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key must be a certificate and its key, in PEM: %w", err)
	}
	var current atomic.Pointer[tls.Certificate]
	var readInMinute atomic.Int64
	current.Store(&first)
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		minute := time.Now().Unix() / 60
		lastRead := readInMinute.Swap(minute)
		if lastRead != minute {
			renewed, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
			if err == nil {
				current.Store(&renewed)
			}
		}
		return current.Load(), nil
	}}, nil
}

package server

import "net/http"

func (s *server) testWebhook(w http.ResponseWriter, request *http.Request) error {
	if s.Webhook == nil {
		return refuse(http.StatusConflict, "this server has no webhook; start it with GUARD_WEBHOOK_URL set")
	}
	err := s.Webhook.Test(request.Context())
	if err != nil {
		// A proxy may replace the body of a 502 with its own.
		return refuse(http.StatusFailedDependency, "the test message was not delivered: %v", err)
	}
	return sendJSON(w, http.StatusOK, struct{}{})
}

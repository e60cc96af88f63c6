package chat

import (
	"errors"
	"io"
	"net/http"
)

// maxBody is the most bytes in a webhook request.
const maxBody = 1 << 20

// ReadBody returns the body of a webhook request, or refuses the request and reports false.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "a webhook takes POST requests", http.StatusMethodNotAllowed)
		return nil, false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the body is over the limit of 1 MiB", http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the body could not be read", http.StatusBadRequest)
	}
	return body, err == nil
}

// Acknowledge ends a webhook request, given the result of storing its event.
// A failure has the platform deliver the event again.
func (h *Hub) Acknowledge(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		h.Logger.WarnContext(r.Context(), "parley: event left for redelivery", "error", err)
		http.Error(w, "the event could not be stored", http.StatusServiceUnavailable)
	}
}

package server

import (
	"net/http"
	"strings"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/status"
)

// page serves the status page, with the answer to its form if that was sent.
func (s *Server) page(w http.ResponseWriter, r *http.Request) int {
	query := r.URL.Query()
	question := answer.Question{Version: strings.TrimSpace(query.Get("version")), Distribution: query.Get("distribution")}
	page := status.Gather(r.Context(), s.options.Backend().Resolver, question)
	page.Build = s.options.Version

	buffer := takeBuffer()
	defer returnBuffer(buffer)
	if err := page.Render(buffer); err != nil {
		return writeProblem(w, &problem{http.StatusInternalServerError, err.Error()})
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	if page.Error != "" {
		return write(w, http.StatusBadRequest, htmlType, buffer.Bytes())
	}
	return write(w, http.StatusOK, htmlType, buffer.Bytes())
}

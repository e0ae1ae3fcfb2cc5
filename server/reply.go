package server

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// contentType is a header's value, ready to be shared among replies.
type contentType []string

var (
	jsonType    = contentType{"application/json"}
	problemType = contentType{"application/problem+json"}
	textType    = contentType{"text/plain; charset=utf-8"}
	yamlType    = contentType{"application/yaml"}
	htmlType    = contentType{"text/html; charset=utf-8"}
)

// chunkedAbove is the size past which net/http no longer sets the length itself.
const chunkedAbove = 2048

func write(w http.ResponseWriter, status int, kind contentType, body []byte) int {
	w.Header()["Content-Type"] = kind
	if len(body) > chunkedAbove {
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller that has left needs no reply
	return status
}

// lenient lets a caller's invalid UTF-8 be echoed as replacement characters.
var lenient = jsontext.AllowInvalidUTF8(true)

func writeJSON[T any](w http.ResponseWriter, status int, kind contentType, value *T) int {
	buffer := takeBuffer()
	defer returnBuffer(buffer)
	if a, ok := any(value).(*answer.Answer); ok {
		buffer.Write(appendAnswer(buffer.AvailableBuffer(), a))
	} else if err := json.MarshalWrite(buffer, value, lenient); err != nil {
		panic(err) // the types of replies are ours, and hold nothing that can fail
	}
	buffer.WriteByte('\n')
	return write(w, status, kind, buffer.Bytes())
}

// writeList sends a list in JSON piece by piece, so that it is never held whole.
func writeList[T any](w http.ResponseWriter, status int, head string, items []T, appendItem func([]byte, *T) []byte, tail string) int {
	buffer := takeBuffer()
	defer returnBuffer(buffer)
	write(w, status, jsonType, []byte(head))
	for i := range items {
		if i > 0 {
			buffer.WriteByte(',')
		}
		if buffer.Write(appendItem(buffer.AvailableBuffer(), &items[i])); buffer.Len() > smallBodyBytes/2 {
			_, _ = buffer.WriteTo(w)
			buffer.Reset()
		}
	}
	buffer.WriteString(tail + "\n")
	_, _ = buffer.WriteTo(w)
	return status
}

// problem is an error with its HTTP status.
type problem struct {
	status int
	detail string
}

func badRequest(err error) *problem { return &problem{http.StatusBadRequest, err.Error()} }

// writeProblem writes a problem as RFC 9457 has it.
func writeProblem(w http.ResponseWriter, p *problem) int {
	return writeJSON(w, p.status, problemType, &struct {
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{"about:blank", http.StatusText(p.status), p.status, p.detail})
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func takeBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// returnBuffer drops a large buffer, which would otherwise stay in use for good.
func returnBuffer(buffer *bytes.Buffer) {
	if buffer.Cap() <= 2*smallBodyBytes {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

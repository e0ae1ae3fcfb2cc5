package server

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// appendAnswer writes what the answer's JSON tags describe, as a test checks.
// Reflection would take longer than the check itself.
func appendAnswer(b []byte, a *answer.Answer) []byte {
	b = appendVerdict(append(b, '{'), a.Verdict, a.Reason)
	b = strconv.AppendBool(append(b, `,"allowed":`...), a.Allowed)
	b = appendText(b, `,"message":`, a.Message)
	b = appendText(b, `,"distribution":`, a.Distribution)
	b = appendText(b, `,"version":`, a.Version)
	b = strconv.AppendBool(append(b, `,"stale":`...), a.Stale)
	b = appendList(b, `,"suggestions":`, a.Suggestions, appendItem)
	b = appendList(b, `,"warnings":`, a.Warnings, appendItem)
	b = appendList(b, `,"violations":`, a.Violations, appendViolation)
	return append(appendList(b, `,"images":`, a.Images, new(imageWriter).append), '}')
}

// imageWriter formats a time once for the images that share it, as most do.
type imageWriter struct {
	at    time.Time
	stamp []byte
}

func (w *imageWriter) append(b []byte, image *answer.Image) []byte {
	b = appendText(b, `{"component":`, image.Component)
	b = appendText(b, `,"reference":`, image.Reference)
	b = appendVerdict(append(b, ','), image.Verdict, image.Reason)
	if image.Digest != "" {
		b = appendText(b, `,"digest":`, image.Digest)
	}
	if image.Upstream != "" {
		b = appendText(b, `,"upstream":`, image.Upstream)
	}
	switch start := len(b); {
	case image.CheckedAt.IsZero():
	case image.CheckedAt == w.at: //nolint:staticcheck // the zone must be the same too
		b = append(b, w.stamp...)
	default:
		b = append(image.CheckedAt.AppendFormat(append(b, `,"checkedAt":"`...), time.RFC3339Nano), '"')
		w.at, w.stamp = image.CheckedAt, b[start:]
	}
	return append(b, '}')
}

func appendViolation(b []byte, violation *answer.Violation) []byte {
	b = appendText(b, `{"reason":`, string(violation.Reason))
	return append(appendText(b, `,"message":`, violation.Message), '}')
}

// appendVerdict escapes nothing, since both are constants.
func appendVerdict(b []byte, verdict answer.Verdict, reason answer.Reason) []byte {
	b = append(append(b, `"verdict":"`...), verdict...)
	return append(append(append(b, `","reason":"`...), reason...), '"')
}

func appendList[T any](b []byte, lead string, items []T, appendItem func([]byte, *T) []byte) []byte {
	b = append(append(b, lead...), '[')
	for i := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, &items[i])
	}
	return append(b, ']')
}

func appendItem(b []byte, text *string) []byte { return appendText(b, "", *text) }

func appendText(b []byte, lead, text string) []byte {
	b, _ = jsontext.AppendQuote(append(b, lead...), text) // invalid UTF-8 is replaced
	return b
}

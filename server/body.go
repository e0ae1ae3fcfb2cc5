package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxReviewBytes holds the two objects of an update, at the 3 MiB that the API
	// server takes, and 1 MiB for the rest.
	maxReviewBytes = 7 << 20
	// maxBatchBytes gives each of the most questions in a batch 1 KiB.
	maxBatchBytes = 1 << 20

	// Bodies above smallBodyBytes share largeBodyBudget. Others never wait.
	smallBodyBytes  = 128 << 10
	largeBodyBudget = 2 * maxReviewBytes
	largeBodyWait   = time.Second
)

// bodies reads request bodies within one budget of memory.
type bodies struct{ budget *semaphore.Weighted }

func newBodies() *bodies { return &bodies{semaphore.NewWeighted(largeBodyBudget)} }

// body is a request's body. Its data is valid until it is released.
type body struct {
	*bytes.Buffer
	budget *semaphore.Weighted
	held   int64
}

func (b *body) release() {
	returnBuffer(b.Buffer)
	if b.held > 0 {
		b.budget.Release(b.held)
	}
}

// read returns a body of at most limit bytes. Release it even if there is a problem.
func (bs *bodies) read(r *http.Request, limit int64) (body, *problem) {
	b := body{Buffer: takeBuffer(), budget: bs.budget}
	size := r.ContentLength
	if size <= smallBodyBytes {
		_, err := b.ReadFrom(io.LimitReader(r.Body, smallBodyBytes+1))
		if err != nil || b.Len() <= smallBodyBytes {
			return b, unread(err)
		}
		size = limit // it came with no length, so it may be of any
	}
	if size > limit {
		return b, tooLarge(limit)
	}
	ctx, cancel := context.WithTimeout(r.Context(), largeBodyWait)
	defer cancel()
	if bs.budget.Acquire(ctx, size) != nil {
		return b, &problem{http.StatusServiceUnavailable, "too many large bodies are being read; try again"}
	}
	b.held = size
	b.Grow(int(size) + 1 + bytes.MinRead - b.Len())
	_, err := b.ReadFrom(io.LimitReader(r.Body, size+1-int64(b.Len())))
	if int64(b.Len()) > limit {
		return b, tooLarge(limit)
	}
	return b, unread(err)
}

func tooLarge(limit int64) *problem {
	return &problem{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of %d MiB", limit>>20)}
}

func unread(err error) *problem {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &problem{http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive within %s", readTimeout)}
	default:
		return &problem{http.StatusBadRequest, "the body broke off before its end"}
	}
}

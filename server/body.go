package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"net/http"
	"os"
	"sync"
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
	largeBodyBudget = 16 << 20
	largeBodyWait   = 2 * time.Second
	// A large body must bring this much each second, or a caller that stalls would
	// keep the others from its share.
	largeBodyPace = 1 << 20
)

// bodies reads request bodies within one budget of memory.
type bodies struct {
	budget *semaphore.Weighted
	// spare[n] holds buffers of 2ⁿ bytes. As garbage they would double the heap.
	spare [bits.UintSize]sync.Pool
}

func newBodies() *bodies { return &bodies{budget: semaphore.NewWeighted(largeBodyBudget)} }

// body is a request's body. Its bytes are valid until it is released.
type body struct {
	*bytes.Buffer
	// from is nil for a small body, and class the index of a large one's pool.
	from  *bodies
	class int
}

func (b *body) release() {
	if b.from == nil {
		returnBuffer(b.Buffer)
		return
	}
	b.Reset()
	b.from.spare[b.class].Put(b.Buffer)
	b.from.budget.Release(1 << b.class)
}

// read returns a body of at most limit bytes. Release it even if there is a problem.
func (bs *bodies) read(ctx context.Context, w http.ResponseWriter, r *http.Request, limit int) (body, *problem) {
	b, size := body{Buffer: takeBuffer()}, int(min(r.ContentLength, int64(limit)+1))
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
	if !bs.enlarge(ctx, &b, size) {
		return b, &problem{http.StatusServiceUnavailable, "too many large bodies are being read; try again"}
	}
	// Only a writer with no connection has no deadlines, and it needs none.
	connection := http.NewResponseController(w)
	for b.Len() <= limit {
		_ = connection.SetReadDeadline(time.Now().Add(time.Second))
		if _, err := io.CopyN(b.Buffer, r.Body, int64(min(largeBodyPace, limit+1-b.Len()))); errors.Is(err, io.EOF) {
			_ = connection.SetReadDeadline(time.Time{})
			return b, nil
		} else if err != nil {
			return b, unread(err)
		}
	}
	return b, tooLarge(limit)
}

// enlarge moves a body to a buffer from the budget, if one is free in time.
func (bs *bodies) enlarge(ctx context.Context, b *body, size int) bool {
	class := bits.Len(uint(size + bytes.MinRead))
	ctx, cancel := context.WithTimeout(ctx, largeBodyWait)
	defer cancel()
	if bs.budget.Acquire(ctx, 1<<class) != nil {
		return false
	}
	large, ok := bs.spare[class].Get().(*bytes.Buffer)
	if !ok {
		large = bytes.NewBuffer(make([]byte, 0, 1<<class))
	}
	large.Write(b.Bytes())
	b.release()
	*b = body{large, bs, class}
	return true
}

func tooLarge(limit int) *problem {
	return &problem{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of %d MiB", limit>>20)}
}

func unread(err error) *problem {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &problem{http.StatusRequestTimeout, "the body came too slowly"}
	default:
		return &problem{http.StatusBadRequest, "the body broke off before its end"}
	}
}

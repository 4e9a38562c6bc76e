// Package transcript lets a test read a program's output while the program writes it.
package transcript

import (
	"strings"
	"sync"
)

// Text is safe for concurrent use. Its zero value is empty.
type Text struct {
	mu      sync.Mutex
	written strings.Builder
}

func (t *Text) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.Write(data)
}

func (t *Text) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.String()
}

package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, userGroups: ["` + adminGroup + `"]}
- {level: Metadata}
`

// AuditEntry is one request to the API server.
type AuditEntry struct {
	// Time is when the server received the request.
	Time time.Time
	User string
	Verb string
	// Resource is empty for a request about no object, such as discovery; see URI.
	Resource    string
	Subresource string
	Namespace   string
	Name        string
	URI         string
	Code        int
}

// auditEvent is the part of an audit.k8s.io Event that an AuditEntry needs.
type auditEvent struct {
	AuditID                  string
	RequestReceivedTimestamp time.Time
	RequestURI               string
	Verb                     string
	User                     struct{ Username string }
	ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus           struct{ Code int }
}

// auditTrail is what has been read of the audit log. Tests that share a lab ask often, and the log grows to many megabytes.
type auditTrail struct {
	mu      sync.Mutex
	offset  int64
	seen    sets.Set[string]
	entries []AuditEntry
}

// AuditLog returns every request so far by anyone but an administrator, in the order they were
// answered. A watch appears once, when it opens.
func (l *Lab) AuditLog() ([]AuditEntry, error) {
	if !l.options.has(APIServer) {
		return nil, errNoAPIServer
	}
	log, err := os.Open(l.auditLogPath())
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	return l.audit.readOn(log)
}

func (t *auditTrail) readOn(log io.ReaderAt) ([]AuditEntry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	news, err := io.ReadAll(io.NewSectionReader(log, t.offset, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	if t.seen == nil {
		t.seen = sets.New[string]()
	}
	for line := range bytes.Lines(news) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // still being written
		}
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		if t.offset += int64(len(line)); !t.seen.Has(event.AuditID) {
			t.seen.Insert(event.AuditID)
			t.entries = append(t.entries, event.entry())
		}
	}
	return slices.Clone(t.entries), nil
}

func (e auditEvent) entry() AuditEntry {
	return AuditEntry{
		Time:        e.RequestReceivedTimestamp,
		User:        e.User.Username,
		Verb:        e.Verb,
		Resource:    e.ObjectRef.Resource,
		Subresource: e.ObjectRef.Subresource,
		Namespace:   e.ObjectRef.Namespace,
		Name:        e.ObjectRef.Name,
		URI:         e.RequestURI,
		Code:        e.ResponseStatus.Code,
	}
}

func (l *Lab) auditLogPath() string { return filepath.Join(l.LogDir, "audit.log") }

package release

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// waiting ends a decision. Its sentence becomes status.message. Sentences hold no running
// counts or times, because each new one costs a write.
type waiting struct{ sentence string }

func say(format string, args ...any) *waiting {
	return &waiting{sentence: sentence(format, args...)}
}

// blocker is something that a phase cannot go on without.
type blocker struct {
	// reason is recorded if the deadline passes.
	reason string
	// what completes "waiting for ...".
	what string
	// gaveUpAt is when somebody else gave up waiting for the same thing.
	gaveUpAt time.Time
	// paused is set when a person holds the pods back, which says nothing about the revision.
	paused bool
}

func (b *blocker) waiting() *waiting { return say("Waiting for %s.", b.what) }

func obstacle(what string) *blocker {
	return &blocker{reason: ReasonBlocked, what: "this to be put right: " + what}
}

// overdue starts the progress deadline unless it is running, and reports whether it has passed.
// It keeps running from one lack to the next, until a decision waits for none or the phase changes.
func (m *machine) overdue(b *blocker) bool {
	m.onTheClock = true
	if m.status.Wait == nil {
		m.status.Wait = &flagger.Wait{Since: *m.stamp()}
	}
	since := m.status.Wait.Since.Time
	if m.ReplacedAt.After(since) {
		since = m.ReplacedAt // a StatefulSet's pods come one by one, and each has the whole deadline
	}
	return b.gaveUpAt.After(since) || m.reached(since.Add(m.spec.ProgressDeadline()))
}

// waitOrFail waits until the deadline, and then rolls the release back.
func (m *machine) waitOrFail(b *blocker) *waiting {
	if b.paused || !m.overdue(b) {
		return b.waiting()
	}
	m.rollBack(b.reason, "the deadline passed while waiting for "+b.what)
	return nil
}

// waitAndWarn is for waits where giving up would cost requests. The deadline only raises a warning.
func (m *machine) waitAndWarn(b *blocker) *waiting {
	if !m.overdue(b) {
		return b.waiting()
	}
	if !m.status.Wait.Overdue {
		m.status.Wait.Overdue = true
		m.warn(ReasonOverdue, "The deadline passed while waiting for %s. Nothing that serves traffic is scaled down meanwhile.", b.what)
	}
	return say("Past the deadline, still waiting for %s.", b.what)
}

func (m *machine) resetClock() {
	m.status.Wait = nil
	m.onTheClock = false
}

// reached reports whether a moment has come, and asks to be woken for it if not.
func (m *machine) reached(moment time.Time) bool {
	if !m.now.Before(moment) {
		return true
	}
	if m.wakeAt.IsZero() || moment.Before(m.wakeAt) {
		m.wakeAt = moment
	}
	return false
}

func (m *machine) stamp() *metav1.MicroTime { return &metav1.MicroTime{Time: m.now} }

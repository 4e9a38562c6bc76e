package release

// unread stands in for every phase while the workloads cannot be read. No pod is touched and
// nothing advances, but checks, commands and the deadline still take traffic off the canary.
func (m *machine) unread() *waiting {
	r, b := m.release(), obstacle(m.Obstacle)
	m.scope = WriteNothing
	if r == nil || m.deleting || m.standsStill() {
		return b.waiting()
	}

	m.scope = WriteRouteOnly
	if m.Unfit || r.Outcome != "" && !r.Passing {
		m.interruptStep()
		m.shift(nothing)
	}
	switch {
	case r.Outcome != "":
		return say("%s %s", m.status.History[0].Message, b.waiting().sentence)
	case r.Promotion != "" && m.judgeWhilePromoting(), r.Promotion == "" && r.Step > 0 && m.exposed() && m.judge(false):
		return nil
	default:
		return m.waitOrFail(b)
	}
}

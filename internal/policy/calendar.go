package policy

import (
	"errors"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // the controller's image may have no zones of its own

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// longestClosure is two weeks, since a change of the clocks can swallow one week's window.
const longestClosure = 15 * 24 * time.Hour

// Hold says why nothing may go forward at some time, and until when. It is nil if releases may.
// They may while no freeze is on, and each policy that has windows has an open one.
func (s Selection) Hold(now time.Time) *flagger.Hold {
	if refusal := s.Refusal(); refusal != "" {
		return &flagger.Hold{Reason: flagger.HoldPolicyUnusable, Message: refusal}
	}
	c := calendarOf(s)
	hold := &flagger.Hold{}
	if name, freeze := c.frozenBy(now); freeze != nil {
		hold.Reason, hold.Message = flagger.HoldFrozen, fmt.Sprintf("CanaryPolicy %s freezes releases", name)
		if freeze.Reason != "" {
			hold.Message += fmt.Sprintf(" (%q)", freeze.Reason)
		}
	} else if name := c.closedBy(now); name != "" {
		hold.Reason, hold.Message = flagger.HoldWindowClosed, fmt.Sprintf("CanaryPolicy %s has no window open", name)
	} else {
		return nil
	}

	until, opens := c.nextOpening(now)
	if !opens {
		return &flagger.Hold{Reason: flagger.HoldPolicyUnusable, Message: hold.Message + ", and the policies' windows are never open at the same time; widen spec.windows in one"}
	}
	hold.Until = &metav1.Time{Time: until.UTC()}
	return hold
}

type calendar []schedule

// schedule is one policy's.
type schedule struct {
	policy  string
	windows []window
	freezes []serin.Freeze
}

func calendarOf(policies Selection) calendar {
	c := make(calendar, len(policies))
	for i, p := range policies {
		c[i] = schedule{policy: p.Name, freezes: p.Spec.Freezes}
		for _, w := range p.Spec.Windows {
			zone, _ := zoneOf(w) // Review has refused any other
			c[i].windows = append(c[i].windows, window{w.Days, minuteOfDay(w.From), minuteOfDay(w.To), zone})
		}
	}
	return c
}

func (c calendar) frozenBy(at time.Time) (policy string, freeze *serin.Freeze) {
	for _, s := range c {
		for i, f := range s.freezes {
			if !at.Before(f.Start.Time) && at.Before(f.End.Time) {
				return s.policy, &s.freezes[i]
			}
		}
	}
	return "", nil
}

func (c calendar) closedBy(at time.Time) (policy string) {
	for _, s := range c {
		if len(s.windows) > 0 && !slices.ContainsFunc(s.windows, func(w window) bool { return w.isOpen(at) }) {
			return s.policy
		}
	}
	return ""
}

// nextOpening reads the clocks minute by minute, which needs no rule for an hour that they skip or repeat.
func (c calendar) nextOpening(at time.Time) (opening time.Time, opens bool) {
	for giveUp := at.Add(longestClosure); at.Before(giveUp); {
		switch _, freeze := c.frozenBy(at); {
		case freeze != nil:
			at, giveUp = freeze.End.Time, freeze.End.Add(longestClosure)
		case c.closedBy(at) != "":
			at = at.Truncate(time.Minute).Add(time.Minute)
		default:
			return at, true
		}
	}
	return at, false
}

// window has its times in minutes from midnight.
type window struct {
	days     []serin.Weekday
	from, to int
	zone     *time.Location
}

func (w window) isOpen(at time.Time) bool {
	local := at.In(w.zone)
	minute, today := 60*local.Hour()+local.Minute(), local.Weekday()
	if w.from < w.to {
		return w.opensOn(today) && w.from <= minute && minute < w.to
	}
	return w.opensOn(today) && w.from <= minute || w.opensOn((today+6)%7) && minute < w.to
}

func (w window) opensOn(day time.Weekday) bool {
	return len(w.days) == 0 || slices.Contains(w.days, serin.Weekday(day.String()[:3]))
}

func minuteOfDay(clock string) int {
	var hour, minute int
	_, _ = fmt.Sscanf(clock, "%d:%d", &hour, &minute) // the schema has checked its form
	return 60*hour + minute
}

func zoneOf(w serin.Window) (*time.Location, error) {
	if w.TimeZone == "Local" {
		return nil, errors.New("that is whichever zone the controller runs in")
	}
	return time.LoadLocation(w.TimeZone)
}

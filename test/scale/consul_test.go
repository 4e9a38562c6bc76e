package main

import (
	"context"
	"errors"
	"testing"
	"time"

	"serin.dev/serin/lab"
)

func TestOneChangeInConsulCausesNoMoreRequestsAmongManyCanariesThanAmongFew(t *testing.T) {
	// The second size is also more than can have a connection each.
	const few, many = 3, 160
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	costs, err := countConsulRequests(ctx, few, many)
	if errors.Is(err, lab.ErrUnavailable) {
		lab.SkipForMissingProgram(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, cost := range costs {
		// Wake-ups that come together count as one, so the counts vary by a round or two.
		if t.Log(cost); cost.requests[0] == 0 || cost.requests[1]-cost.requests[0] >= (many-few)/2 {
			t.Errorf("%s causes %d requests with %d Canaries, and %d with %d", cost.change, cost.requests[0], few, cost.requests[1], many)
		}
	}
}

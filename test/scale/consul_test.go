package main

import (
	"context"
	"errors"
	"testing"
	"time"

	"serin.dev/serin/lab"
)

func TestOneChangeInConsulCostsTheSameAmongManyCanariesUnlessTheyAllInheritIt(t *testing.T) {
	const few, many = 2, 25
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
		// Wake-ups that come together count as one, so the counts vary. One more look by each Canary would add over ten requests for each.
		grows := cost.requests[1]-cost.requests[0] >= 3*(many-few)
		if t.Log(cost); cost.requests[0] == 0 || grows != (cost.change == inheritedTimeout) {
			t.Errorf("%s causes %d requests with %d Canaries, and %d with %d", cost.change, cost.requests[0], few, cost.requests[1], many)
		}
	}
}

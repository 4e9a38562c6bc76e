package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/page"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

const (
	answerTimeout = 30 * time.Second
	// mostOrders is the size of the largest group.
	mostOrders     = 50
	maxOrdersBytes = 256 << 10
	// catalogLag is how long the watch is given to show what a command's answer has told.
	catalogLag = 3 * time.Second
)

// answer is what came of one order, with the status of HTTP that says so.
type answer struct {
	code int
	text string
}

// giveOrders creates a CanaryCommand for each order, and responds with the controller's messages as plain text.
func (d *Dashboard) giveOrders(w http.ResponseWriter, r *http.Request) {
	var orders []page.Order
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrdersBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&orders); err != nil || len(orders) == 0 || len(orders) > mostOrders {
		http.Error(w, "This is not an order. Reload the page.", http.StatusBadRequest)
		return
	}

	// An abort must go through even if the tab is closed right after the click.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 2*answerTimeout)
	defer cancel()
	answers := make([]answer, len(orders))
	var giving sync.WaitGroup
	for i, order := range orders {
		giving.Go(func() { answers[i] = d.give(ctx, order) })
	}
	giving.Wait()

	code, lines := http.StatusOK, make([]string, len(orders))
	anyObeyed := slices.ContainsFunc(answers, func(a answer) bool { return a.code == http.StatusOK })
	for i, a := range answers {
		if a.code == http.StatusConflict && anyObeyed && d.followedGroup(ctx, orders[i]) {
			a = answer{http.StatusOK, "It has followed the group."}
		}
		if code, lines[i] = max(code, a.code), a.text; len(orders) > 1 {
			lines[i] = view.Escape(orders[i].Canary) + ": " + a.text
		}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(code)
	_, _ = io.WriteString(w, strings.Join(lines, "\n")) // the viewer may have left
}

func (d *Dashboard) give(ctx context.Context, order page.Order) answer {
	e, _ := d.catalog.get(order.Namespace + "/" + order.Canary)
	if e.canary == nil || e.canary.UID != order.UID {
		return answer{http.StatusNotFound, "The Canary that this order is for is gone."}
	}
	switch command, err := steer.Give(ctx, d.options.API, e.canary, order.CanaryCommandSpec, answerTimeout); {
	case err != nil:
		return answer{statusOf(err), err.Error()}
	case command.Status.Phase != serin.CommandObeyed:
		return answer{http.StatusConflict, view.Escape(command.Status.Message)}
	default:
		return answer{http.StatusOK, view.Escape(command.Status.Message)}
	}
}

// followedGroup reports whether an order was refused only because another member's came first.
// One member's abort or retry takes the others with it.
func (d *Dashboard) followedGroup(ctx context.Context, order page.Order) bool {
	if order.Action != serin.ActionAbort && order.Action != serin.ActionRetry {
		return false
	}
	return wait.PollUntilContextTimeout(ctx, batchDelay, catalogLag, true, func(context.Context) (bool, error) {
		e, _ := d.catalog.get(order.Namespace + "/" + order.Canary)
		if e.canary == nil {
			return false, nil
		}
		status := &e.canary.Status
		if order.Action == serin.ActionAbort {
			return status.Rejected == order.Revision, nil
		}
		return status.Group != nil && status.Group.Revision == order.Revision, nil
	}) == nil
}

// statusOf passes on what the cluster said, except for a 401, which the page would take for its own.
func statusOf(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.Status().Code > http.StatusUnauthorized {
		return int(status.Status().Code)
	}
	return http.StatusBadGateway
}

package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/login"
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
	// All are read before any order is given, since one member's abort or retry takes the others with it.
	canaries := make([]*flagger.Canary, len(orders))
	for i, order := range orders {
		var err error
		if canaries[i], err = d.visible(ctx, order.Namespace+"/"+order.Canary); err != nil {
			http.Error(w, err.Error(), statusOf(err))
			return
		}
	}
	answers := make([]answer, len(orders))
	var giving sync.WaitGroup
	for i, order := range orders {
		giving.Go(func() {
			if answers[i] = d.give(ctx, canaries[i], order); answers[i].code == http.StatusConflict && len(orders) > 1 {
				answers[i] = d.unlessFollowed(ctx, canaries[i], order, answers[i])
			}
		})
	}
	giving.Wait()

	code, lines := http.StatusOK, make([]string, len(orders))
	for i, a := range answers {
		if code, lines[i] = max(code, a.code), a.text; len(orders) > 1 {
			lines[i] = view.Escape(orders[i].Canary) + ": " + a.text
		}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(code)
	_, _ = io.WriteString(w, strings.Join(lines, "\n")) // the viewer may have left
}

func (d *Dashboard) give(ctx context.Context, canary *flagger.Canary, order page.Order) answer {
	if canary == nil || canary.UID != order.UID {
		return answer{http.StatusNotFound, "The Canary that this order is for is gone."}
	}
	// The browser has no say in the name. Without a login it stays empty, and the API server is asked for it.
	person, _ := login.PersonOf(ctx)
	order.By = person.Name
	command, err := steer.Give(ctx, d.viewersAPI(), canary, order.CanaryCommandSpec, answerTimeout)
	d.logOrder(order, command, err)
	switch {
	case err != nil:
		return answer{statusOf(err), err.Error()}
	case command.Status.Phase != serin.CommandObeyed:
		return answer{http.StatusConflict, view.Escape(command.Status.Message)}
	default:
		return answer{http.StatusOK, view.Escape(command.Status.Message)}
	}
}

// logOrder keeps the proof of who gave an order. The API server's audit log has only the dashboard's account.
func (d *Dashboard) logOrder(order page.Order, command *serin.CanaryCommand, err error) {
	if d.options.Shared == nil {
		return
	}
	var name, result, message string
	switch unanswered, stands := errors.AsType[*steer.UnansweredError](err); {
	case stands:
		name, result, message = unanswered.Name, "Unanswered", unanswered.Cause.Error()
	case err != nil:
		result, message = "Failed", err.Error()
	default:
		name, result, message = command.Name, string(command.Status.Phase), command.Status.Message
	}
	d.options.Shared.Log.Info("Order", "user", order.By, "canary", order.Namespace+"/"+order.Canary, "action", order.Action,
		"command", name, "result", result, "message", message)
}

// unlessFollowed turns a refusal into a success if the Canary has done the same for another member's order.
func (d *Dashboard) unlessFollowed(ctx context.Context, canary *flagger.Canary, order page.Order, refusal answer) answer {
	given := steer.MemberOrder{Member: view.Member{Canary: canary}, Spec: order.CanaryCommandSpec}
	var followed string
	if wait.PollUntilContextTimeout(ctx, batchDelay, catalogLag, true, func(context.Context) (bool, error) {
		if e, _ := d.catalog.get(order.Namespace + "/" + order.Canary); e.canary != nil {
			followed = given.Followed(&e.canary.Status)
		}
		return followed != "", nil
	}) != nil {
		return refusal
	}
	return answer{http.StatusOK, view.Escape(followed)}
}

// statusOf passes on what the cluster said, except for a 401, which the page would take for its own.
func statusOf(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.Status().Code > http.StatusUnauthorized {
		return int(status.Status().Code)
	}
	return http.StatusBadGateway
}

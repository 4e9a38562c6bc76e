package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"
)

// patientTicks is how long the page counts as live while its next update is being made.
const patientTicks = 4

// feed writes one tab's updates as lines of JSON.
type feed struct {
	w    http.ResponseWriter
	last []byte
}

// send writes an empty line for an update that is like the last. That tells the page that what it has is still current.
func (f *feed) send(u update) error {
	line, err := json.Marshal(u)
	if err != nil {
		return err
	}
	if bytes.Equal(line, f.last) {
		return f.write(nil)
	}
	f.last = line
	return f.write(line)
}

func (f *feed) write(line []byte) error {
	connection := http.NewResponseController(f.w)
	_ = connection.SetWriteDeadline(time.Now().Add(readTimeout)) // it fails only if the write will
	_, err := f.w.Write(append(line, '\n'))
	return errors.Join(err, connection.Flush())
}

// keepAlive writes a line each tick until stop, or the page would hang up on slow access reviews and begin them anew.
// After patientTicks, the line is the overdue update.
func (f *feed) keepAlive(ctx context.Context, overdue update) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		// If a write fails, so will the one that follows stop.
		for tick := 1; ; tick++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(tickEvery):
			}
			if tick <= patientTicks {
				_ = f.write(nil)
			} else {
				_ = f.send(overdue)
			}
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}

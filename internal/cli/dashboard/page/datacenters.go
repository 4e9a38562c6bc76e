package page

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

// Datacenter is what one of a Consul service's datacenters last told the others.
type Datacenter struct {
	Name string `json:"name"`
	// Local is the datacenter of this cluster, which is the only one that orders reach.
	Local    bool   `json:"local"`
	Turn     Span   `json:"turn"`
	Phase    Span   `json:"phase"`
	Sentence string `json:"sentence"`
	Stable   string `json:"stable"`
	Weight   int32  `json:"weight"`
	Failover Span   `json:"failover"`
}

func datacenters(status *flagger.CanaryStatus) []Datacenter {
	var rows []Datacenter
	for _, dc := range status.Datacenters {
		row := Datacenter{
			Name: view.Escape(dc.Name), Local: dc.Local, Sentence: view.Escape(dc.Message), Weight: dc.CanaryWeight,
			Phase:  phaseLabel(flagger.Phase(dc.Phase)),
			Stable: nameOf(&flagger.Revision{Images: dc.Images}),
			Turn:   span(view.Faint, "-"), Failover: span(view.Faint, "none"),
		}
		switch dc.Turn {
		case flagger.DatacenterHoldsTurn:
			row.Turn = span(view.Busy, "has the turn")
		case flagger.DatacenterAwaitsTurn:
			row.Turn = span(view.Warning, "waits for its turn")
		}
		if dc.FailingOver {
			row.Failover = span(view.Bad, "its callers go to other datacenters")
		}
		rows = append(rows, row)
	}
	return rows
}

package metric

import (
	"cmp"
	"context"
	"slices"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// The sets select pods by the labels that Flagger's own Prometheus gives.
const namespaceLabel, podLabel = "kubernetes_namespace", "kubernetes_pod_name"

// labelings are the ways in which a Prometheus names the labels that the sets select by.
var labelings = []map[string]string{
	nil,
	// The Prometheus Operator, the community chart and Istio's add-on; and Kuma before 2.9.
	{namespaceLabel: "namespace", podLabel: "pod", "kuma_io_service": "service"},
	// A label that the series brought along gives way to the target's, unless the scrape honours it.
	{namespaceLabel: "exported_namespace", podLabel: "exported_pod", "namespace": "exported_namespace", "service": "exported_service"},
	{"namespace": "exported_namespace"},
	// OpenTelemetry's resource attributes.
	{namespaceLabel: "k8s_namespace_name", podLabel: "k8s_pod_name"},
}

// Discover finds the series that count each side's requests. A choice is empty if Prometheus has none.
// Sides that have a pinned choice already keep it.
func Discover(ctx context.Context, archive Archive, probes []release.Probe, sides ...Workload) ([]flagger.SeriesChoice, error) {
	choices := make([]flagger.SeriesChoice, len(sides))
	for i, side := range sides {
		choices[i] = side.Series
	}
	tiers, err := candidatesFor(sides[0].forSuccessRate())
	if err != nil {
		return nil, err
	}
	// The sides go through the tiers together. If the provider's proxy reports on the primary, a canary that it
	// does not report on gets no traffic through it, and must not pass on whatever else reaches its pods.
	for rank, tier := range tiers {
		found := false
		for i, side := range sides {
			if !side.Series.Pinned {
				if choices[i], err = bestOf(ctx, archive, tier, side.forSuccessRate(), probes); err != nil {
					return nil, err
				}
				// A proxy's series may only be late, and take over as soon as they are there.
				choices[i].Pinned = choices[i].Pinned && (rank == 0 || slices.Contains(grpcFamilies, tiers[0][0]))
			}
			found = found || slices.ContainsFunc(tier, func(s *set) bool { return s.isNamed(choices[i].Counter) })
		}
		if found {
			break
		}
	}
	return choices, nil
}

// candidatesFor lists the families that may count a workload's requests, in tiers from the most telling.
func candidatesFor(w Workload) ([][]*set, error) {
	if w.Own != nil {
		return [][]*set{{ownSet(w.Own)}}, nil
	}
	usual, err := usualSet(w)
	ofApps := slices.Concat(grpcFamilies, httpFamilies)
	switch {
	case err != nil:
		return nil, err
	case usual == &applicationGRPC:
		return [][]*set{grpcFamilies, meshFamilies}, nil
	case usual == &applicationHTTP:
		return [][]*set{ofApps, meshFamilies}, nil
	case w.TCP || !w.runsPods():
		return [][]*set{{usual}}, nil
	default:
		return [][]*set{{usual}, ofApps}, nil
	}
}

// bestOf prefers a family that tells failures, and then the first that counts about as many requests as any.
// One that counts far fewer is of a side door, such as the port for metrics.
func bestOf(ctx context.Context, archive Archive, tier []*set, w Workload, probes []release.Probe) (flagger.SeriesChoice, error) {
	present, err := presentOf(ctx, archive, tier, w)
	if err != nil || len(present) == 0 {
		return flagger.SeriesChoice{}, err
	}
	surveys := make([]survey, len(present))
	for i, s := range present {
		if surveys[i], err = s.survey(ctx, archive); err != nil {
			return flagger.SeriesChoice{}, err
		}
	}
	most := slices.MaxFunc(surveys, func(a, b survey) int { return cmp.Compare(a.requests, b.requests) }).requests
	surveys = slices.DeleteFunc(surveys, func(s survey) bool { return s.requests < most/2 })
	best := surveys[max(slices.IndexFunc(surveys, func(s survey) bool { return s.choice.StatusLabel != "" }), 0)]

	choice := best.choice
	if choice.ScrapeSeconds, err = best.scrapeSeconds(ctx, archive); err == nil && best.seesProbes {
		choice.ProbesPerHour, err = best.hiddenProbes(ctx, archive, probes, choice)
	}
	choice.Pinned = best.requests > 0 && choice.StatusLabel != "" && choice.ScrapeSeconds > 0
	return choice, err
}

// presentOf returns the sets that Prometheus has series of for a workload, under the first labeling that gives any.
func presentOf(ctx context.Context, archive Archive, tier []*set, w Workload) ([]selection, error) {
	tried := map[string]bool{}
	for _, labeling := range labelings {
		var selections []selection
		var questions []string
		for _, candidate := range tier {
			scope, err := candidate.scope(w)
			if err != nil {
				continue // this family cannot tell such a workload apart
			}
			w.Series = flagger.SeriesChoice{Renamed: relevantTo(scope, labeling)}
			s, _ := selectFrom(candidate, w)
			if question := "count(" + s.own(s.inEitherForm()) + ")"; !tried[question] {
				tried[question], selections, questions = true, append(selections, s), append(questions, question)
			}
		}
		answers, err := askEach(ctx, archive, questions)
		if err != nil {
			return nil, err
		}
		var present []selection
		for i, s := range selections {
			if answers[i] > 0 {
				present = append(present, s)
			}
		}
		if len(present) > 0 {
			return present, nil
		}
	}
	return nil, nil
}

func relevantTo(scope []matcher, labeling map[string]string) map[string]string {
	var relevant map[string]string
	for _, m := range scope {
		if name, ok := labeling[m.label]; ok {
			if relevant == nil {
				relevant = map[string]string{}
			}
			relevant[m.label] = name
		}
	}
	return relevant
}

// survey is what a workload's series of one family turn out to be like.
type survey struct {
	selection
	choice flagger.SeriesChoice
	// requests is how many its pods have served since they started.
	requests float64
}

func (s selection) survey(ctx context.Context, archive Archive) (survey, error) {
	family, w := s.set, s.workload
	var err error
	if w.Series.Native, err = s.onlyNative(ctx, archive); err != nil {
		return survey{}, err
	}
	s, _ = selectFrom(&family, w)
	if w.Series.Scrape, err = s.oneScrape(ctx, archive); err != nil {
		return survey{}, err
	}
	s, _ = selectFrom(&family, w)

	having := func(name string, narrowing ...matcher) string { return "count(" + s.series(name, narrowing...) + ")" }
	all := s.counted(s.series(s.counter))
	questions := []string{"max(" + s.sum(s.reporter, all.number(all.selector)) + ")", having(cmp.Or(s.buckets, s.counter), like("le", "[0-9].*"))}
	statusLabels := s.statusLabels()
	for _, label := range statusLabels {
		questions = append(questions, having(s.counter, like(label, cmp.Or(s.statusValues, ".+"))))
	}
	for _, label := range s.endpointLabels {
		values := ".+"
		if label == "endpoint" {
			values = ".*/.*" // or it is the name of the port that is scraped
		}
		questions = append(questions, having(s.counter, like(label, values)))
	}
	answers, err := askEach(ctx, archive, questions)
	if err != nil {
		return survey{}, err
	}

	provider, _, _ := strings.Cut(s.workload.Provider, ":")
	choice := s.workload.Series
	choice.Family, choice.Counter = cmp.Or(s.family, "provider/"+provider), s.counter
	choice.NoBuckets = s.seesProbes && s.buckets != "" && answers[1] == 0 && !choice.Native
	choice.StatusLabel = firstWith(answers[2:], statusLabels)
	choice.EndpointLabel = firstWith(answers[2+len(statusLabels):], s.endpointLabels)
	return survey{s, choice, answers[0]}, nil
}

func firstWith(counts []float64, labels []string) string {
	for i, label := range labels {
		if counts[i] > 0 {
			return label
		}
	}
	return ""
}

func inWords(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}

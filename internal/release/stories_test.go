package release_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

var update = flag.Bool("update", false, "rewrite the stories' output")

// TestStories plays the files in testdata. Lines that begin with ">" say what happens, and
// indented ones are what a user then sees. Unless a story says otherwise, the release is
// 20/40/60 every 30s with a threshold of 2, the deadline is 3m, and the drain takes 15s.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no stories: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the story has changed (-file +now); if that is right, run with -update:\n%s", diff)
			}
		})
	}
}

type story struct {
	*world
	t    *testing.T
	out  strings.Builder
	last string
}

func play(t *testing.T, script string) string {
	s := &story{t: t}
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		s.out.WriteString(line)
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
			s.do(command)
			s.react()
			s.show()
		}
	}
	return s.out.String()
}

// show prints the phase, the route and both sides' pods whenever they have changed.
func (s *story) show() {
	traffic := "-"
	switch t := s.serving.traffic; {
	case s.serving.handedBack:
		traffic = "back"
	case t.Mirror > 0:
		traffic = "mirror"
	case len(t.Match) > 0:
		traffic = "match"
	case s.serving.exists:
		traffic = fmt.Sprintf("%d%%", t.Weight)
	}
	phase := string(s.status().Phase)
	if s.gone {
		phase = "(deleted)"
	}
	primary := s.primary.template
	if s.served != contentsOf(primary).secret {
		primary += " with " + s.served
	}
	line := fmt.Sprintf("%-12s %6s  primary %-16s canary %s", phase, traffic, s.side(&s.primary, primary), s.side(&s.target, s.targetRevision()))
	switch a := s.inPlace; {
	case s.group != nil:
		return // the members' notices tell the story
	case a != nil && a.set != nil:
		line = fmt.Sprintf("%-12s %6s  pods %s", phase, traffic, a.set)
	case a != nil:
		line = fmt.Sprintf("%-12s %6s  Service %-16s canary %s", phase, traffic, strings.Join(a.behind(a.service), " "), s.side(&a.beside, a.beside.template))
	}
	if line != s.last {
		s.last = line
		fmt.Fprintf(&s.out, "  %s  %s\n", s.clock(), line)
	}
}

func (s *story) side(d *deployment, revision string) string {
	if !d.exists {
		return "-"
	}
	described := fmt.Sprintf("%s %d/%d", revision, d.ready(s.now), d.replicas)
	if d.autoscaler != nil {
		described += fmt.Sprintf(" min %d", d.autoscaler.min)
	}
	return described
}

func (s *story) listen(d release.Decision) {
	for _, notice := range d.Notices {
		mark := "*"
		if notice.Warning {
			mark = "!"
		}
		fmt.Fprintf(&s.out, "  %s    %s %s\n", s.clock(), mark, notice.Message)
	}
}

func (s *story) do(command string) {
	verb, rest, _ := strings.Cut(command, " ")
	args := strings.Fields(rest)
	switch verb {
	case "live", "adopted": // an app with so many pods, with a Canary just added or long in place
		s.world = newWorld(s.t, weighted(), s.number(args[0]))
		s.target.recreates = strings.Contains(rest, "recreate")
		if strings.Contains(rest, "certificate") {
			s.mountCertificate()
		}
		if kind, inPlace := strings.CutPrefix(args[len(args)-1], "in-a-"); inPlace {
			s.releaseInPlace(kind)
		}
		if verb == "adopted" {
			s.adoptLongAgo()
		}
		s.heard = s.listen
	case "group": // of members such as "web", or "web:api" for one that comes after another
		s.formGroup(args)
	case "member":
		s.world = s.group.worlds[slices.IndexFunc(s.group.worlds, func(w *world) bool { return w.canary.Name == args[0] })]
	case "freeze":
		s.freeze = &flagger.Hold{Reason: flagger.HoldFrozen, Message: "CanaryPolicy sale freezes releases", Until: &metav1.Time{Time: s.now.Add(s.duration(args[0]))}}
	case "required":
		s.status().Policy = &flagger.PolicyStatus{Terms: []flagger.NamedTerms{{Name: "standard"}}}
		if err := yaml.UnmarshalStrict([]byte(rest), &s.status().Policy.Terms[0].Required); err != nil {
			s.t.Fatal(err)
		}
	case "spec":
		s.edit(func(spec *flagger.CanarySpec) {
			if err := yaml.UnmarshalStrict([]byte(rest), spec); err != nil {
				s.t.Fatal(err)
			}
		})
	case "wait":
		for range int(s.duration(args[0]) / time.Second) {
			s.everyone().wait(time.Second)
			s.show()
		}
	case "status":
		fmt.Fprintf(&s.out, "  %s    %q\n", s.clock(), s.status().Message)
	case "conditions":
		var all []string
		for _, c := range s.status().Conditions {
			all = append(all, fmt.Sprint(c.Type, "=", c.Status))
		}
		fmt.Fprintf(&s.out, "  %s    %s\n", s.clock(), strings.Join(all, " "))
	case "flagger": // what it left: its status, and a primary with the given revision
		s.leftByFlagger(args[0], args[1], args[2], strings.Join(args[3:], " "))
	case "history":
		for _, r := range s.status().History {
			fmt.Fprintf(&s.out, "  #%d %s %s (%s)\n", r.Number, r.Revision.ID, r.Outcome, r.Reason)
		}
	case "push":
		s.push(args[0])
	case "config":
		s.config = rest
	case "renew":
		s.secret = args[0]
	case "restore": // the Canary and the target, and whichever of "primary" and "snapshots" follow
		s.restoreFromBackup(slices.Contains(args, "primary"), slices.Contains(args, "snapshots"))
	case "restore-rest":
		s.restoreRest(true, true)
	case "outdated":
		if c := s.status().Condition(flagger.ConditionConfigOutdated); c != nil {
			fmt.Fprintf(&s.out, "  %s    %s: %s\n", s.clock(), c.Reason, c.Message)
		}
	case "checks":
		s.outcome, s.staleData = flagger.CheckOutcome(args[0]), args[0] == "stale"
	case "pods":
		s.podsProblem = rest
	case "reads":
		s.unread = args[0] == "fail"
	case "clock": // back, by so much
		s.clockError -= s.duration(args[1])
		s.restartController()
	case "abort", "retry", "promote", "promote-full", "pause", "resume", "override":
		s.order(serin.Action(verb), args[0])
	case "undo":
		s.undo(args[0])
	case "hook":
		s.hooks[args[0]] = args[1]
	case "calls": // shown from now on
		s.called = func(hook flagger.Webhook, q release.Question) {
			fmt.Fprintf(&s.out, "  %s    POST %s: %s %s\n", s.clock(), hook.Name, q.Phase, q.Revision)
		}
	case "jobs":
		s.doToJobs(args)
	case "waiting":
		fmt.Fprintf(&s.out, "  %s    waiting for %q\n", s.clock(), release.Decide(s.observe()).WaitingFor)
	case "turn":
		s.peers.Turn = map[string]release.Turn{"held": release.TurnHeld, "awaited": release.TurnAwaited}[args[0]]
		s.peers.WaitingFor = strings.Join(args[1:], " ")
	case "rejected":
		s.peers.Rejection = rest
	case "cookies":
		fmt.Fprintf(&s.out, "  %s    live %q, expired %q\n", s.clock(), s.status().SessionAffinityCookie, s.status().PreviousSessionAffinityCookie)
		if primary := s.status().PrimarySessionAffinityCookie; primary != "" {
			fmt.Fprintf(&s.out, "  %s    the primary's %q\n", s.clock(), primary)
		}
	case "sides":
		s.sides.become(s.t, args)
	case "compared":
		for _, r := range s.status().Comparison.Results {
			fmt.Fprintf(&s.out, "  %s    %s after %d of the canary's requests, evidence %d%%\n", s.clock(), r.Verdict, r.Canary.Total, r.Evidence)
		}
	case "restart":
		s.restartController()
	case "refuse", "refuse-checks":
		s.obstacle, s.unfit = rest, verb == "refuse-checks"
	case "lack":
		s.checksMissing = rest
	case "gateway":
		s.gatewayDown = args[0] == "down"
	case "route":
		s.routeRefused = args[0] == "refused"
		s.restartController() // a refused write is tried again
	case "snapshots": // are lost, perhaps "with the primary", from which the stable one could be made again
		if s.snapshots = nil; strings.HasSuffix(rest, "primary") {
			s.doTo(&s.primary, "deleted", nil)
		}
	case "startup":
		s.startup = s.duration(args[0])
	case "delete":
		s.deleteCanary()
	case "primary":
		s.doTo(&s.primary, args[0], args[1:])
	case "canary":
		s.doTo(s.canaryPods(), args[0], args[1:])
	default:
		s.t.Fatalf("unknown command %q", command)
	}
}

func (w *world) adoptLongAgo() {
	w.wait(time.Minute)
	w.now, w.servingSince = epoch, epoch.Add(-time.Hour)
	w.status().Route.Since.Time = w.servingSince
	for _, p := range w.primary.pods {
		p.readyAt = w.servingSince
	}
}

func (s *story) formGroup(members []string) {
	var worlds []*world
	after := map[string][]string{}
	for _, member := range members {
		s.world = newWorld(s.t, weighted(), 2)
		name, earlier, ordered := strings.Cut(member, ":")
		if s.adoptLongAgo(); ordered {
			after[name] = []string{earlier}
		}
		s.canary.Name, worlds = name, append(worlds, s.world)
		s.heard = func(d release.Decision) {
			for i := range d.Notices {
				d.Notices[i].Message = name + ": " + d.Notices[i].Message
			}
			s.listen(d)
		}
	}
	newGroup(after, worlds...)
}

func (s *story) everyone() *group {
	if s.group != nil {
		return s.group
	}
	return &group{worlds: []*world{s.world}}
}

func (s *story) leftByFlagger(primary, target, likeness, status string) {
	s.world = newWorld(s.t, weighted(), 2)
	s.heard, s.canary.Status.LastAppliedSpec = s.listen, "7dcc968fb8"
	s.legacy = map[string]release.TargetChange{"unchanged": release.Unchanged, "changed": release.Changed}[likeness]
	if likeness == "refused" {
		s.obstacle, s.neverAccepted, s.legacy = "spec.provider is unknown", true, release.Unchanged
	}
	if err := yaml.UnmarshalStrict([]byte(status), s.status()); err != nil {
		s.t.Fatal(err)
	}
	s.target.template, s.target.pods, s.target.requested = target, nil, false
	s.primary.exists, s.primary.template, s.primary.replicas = true, primary, 2
	for _, d := range []*deployment{&s.target, &s.primary} {
		d.run(epoch.Add(-time.Hour), 0, d.template)
		d.report(epoch)
	}
	s.serving = route{exists: true, traffic: flagger.Traffic{Weight: s.status().CanaryWeight}}
}

func (s *story) doTo(d *deployment, verb string, args []string) {
	switch verb {
	case "cannot-run", "can-run":
		d.broken[args[0]] = verb == "cannot-run"
	case "loses":
		d.remove(s.number(args[0]), func(*pod) bool { return true })
	case "last-unready":
		d.pods[len(d.pods)-1].sick = true
	case "unready":
		d.sicken(s.number(args[0]))
	case "oom-kills", "stumbles": // so many pods; to stumble is to crash on starting
		d.crash(s.number(args[0]), release.Crash{At: s.now, What: "container app was OOMKilled", AtStart: verb == "stumbles"}, s.startup)
	case "flaps": // for so long, every 10s
		for range int(s.duration(args[0]) / (10 * time.Second)) {
			for _, p := range d.pods {
				p.sick = !p.sick
			}
			s.wait(10 * time.Second)
		}
	case "paused", "resumed":
		d.paused = verb == "paused"
	case "quota":
		d.quota = s.number(args[0])
	case "replicas":
		d.scale(s.number(args[0]), true)
	case "autoscaled":
		d.autoscaler = &autoscaler{own: 1, min: 1, demand: s.number(args[0])}
	case "demand":
		d.autoscaler.demand = s.number(args[0])
	case "deleted":
		*d = deployment{broken: d.broken}
	default:
		s.t.Fatalf("unknown command %q", verb)
	}
}

func (s *story) number(word string) int32 {
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil {
		s.t.Fatal(err)
	}
	return int32(n)
}

func (s *story) duration(word string) time.Duration {
	d, err := time.ParseDuration(word)
	if err != nil {
		s.t.Fatal(err)
	}
	return d
}

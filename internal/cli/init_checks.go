package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/cli/propose"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/workload"
)

// examineProposal runs the proposed checks against the target. It writes to standard error, as the Canary has standard output.
func (s *session) examineProposal(ctx context.Context, proposal propose.Proposal, app propose.App, metricsServer string) error {
	var canary flagger.Canary
	if err := yaml.Unmarshal([]byte(proposal.Text), &canary); err != nil {
		return err
	}
	canary.Namespace = cmp.Or(canary.Namespace, "default")
	probes := workload.TemplateOf(app.Object).Probes()

	examination := analysis.NewJudge(nil, analysis.Options{MetricsServer: metricsServer}).Examine(ctx, &canary, probes, time.Now())
	terminal, _ := view.TerminalOf(s.stderr)
	if _, err := io.WriteString(s.stderr, terminal.Render(view.Examination(examination)...)); err != nil {
		return err
	}
	if !examination.Passed() {
		return errors.New("these checks do not pass now, so a release would be rolled back, unless its data comes only with the Canary's route or a load test")
	}
	return nil
}

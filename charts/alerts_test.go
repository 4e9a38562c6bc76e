package charts_test

import (
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"serin.dev/serin/lab"
)

// alertRules has the real promtool check the chart's rules, and play testdata/alerts.yaml against them.
func alertRules(c cluster) {
	promtool, err := lab.FindPromtool()
	if err != nil {
		lab.SkipForMissingProgram(c.t, err.Error())
	}
	dir := c.t.TempDir()
	run := func(objects rendered, args ...string) {
		c.t.Helper()
		c.expect(objects, "PrometheusRule/serin")
		rules, err := yaml.Marshal(objects["PrometheusRule/serin"].Object["spec"])
		must(c.t, err)
		must(c.t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rules, 0o600))
		command := exec.CommandContext(c.t.Context(), promtool, args...)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			c.t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
	must(c.t, os.CopyFS(dir, os.DirFS("testdata")))

	if c.render("./serin")["PrometheusRule/serin"] != nil {
		c.t.Error("the rules come unasked, and need a CRD that a cluster may lack")
	}
	standard := c.render("./serin", "--set", "prometheusRule.enabled=true")
	run(standard, "check", "rules", "rules.yaml")
	run(standard, "test", "rules", "alerts.yaml")

	own := c.render("./serin", "--set-json", `prometheusRule={"enabled":true,"selector":"job=\"serin\"","stuckFor":"90m","silentFor":"2m",`+
		`"awaitsPersonFor":"","labels":{"release":"metrics"},"alertLabels":{"team":"platform"}}`)
	run(own, "check", "rules", "rules.yaml")
	c.expect(own, "PrometheusRule/serin", `serin_controller_active{job=\"serin\"}`, `"for":"90m"`, `"release":"metrics"`, `"team":"platform"`)
}

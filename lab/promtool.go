package lab

import "serin.dev/serin/lab/internal/programs"

// FindPromtool returns the path of Prometheus's promtool, which conda-forge's package lacks.
func FindPromtool() (string, error) { return programs.FindInstalled("promtool", "prometheus") }

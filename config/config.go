// Package config holds the generated CRDs, so that programs can print them, and check files without a cluster.
package config

import "embed"

// ApplyCRDs is the command line that installs the CRDs, or replaces Flagger's or an older Serin's.
const ApplyCRDs = "serin crds | kubectl apply --server-side --force-conflicts -f -"

// CRDs has one file for each kind, under crd/.
//
//go:embed crd/*.yaml
var CRDs embed.FS

// Package api is the parent of Serin's API groups. Its tests hold the generated CRDs against a real API server.
//
// The CRDs, the deepcopy functions and docs/reference come from the types, by make generate. A rule is a marker
// on its type. A rule on one of Flagger's fields is also in CanarySpec.Validate, because a Canary may have been
// stored under Flagger's looser schema. Give each rule a case in testdata/rules.yaml. The tests put each case to
// both an API server and Validate, in both analysis blocks, and fail if the two disagree.
//
// The markers on the type Canary itself, such as its printer columns, are repeated in flagger/v1alpha3.
package api

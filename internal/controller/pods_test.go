package controller

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"
)

func TestOneSelectorFindsThePodsOfBothSides(t *testing.T) {
	for _, c := range []struct {
		canary, primary labels.Set
		want            string
	}{
		{labels.Set{"app": "web", "tier": "front"}, labels.Set{"app": "web-primary"}, "app in (web,web-primary)"},
		{labels.Set{"app": "web", "serin.dev/canary-of": "web"}, labels.Set{"app": "web", "pod-template-hash": "5d9f"}, "app in (web)"},
		{labels.Set{"app": "web"}, nil, "app=web"},
	} {
		if got, err := eitherSide(c.canary, c.primary); err != nil || got.String() != c.want {
			t.Errorf("for %v and %v it is %v (%v), want %s", c.canary, c.primary, got, err, c.want)
		}
	}
}

package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```.*?^```$")
	localLink    = regexp.MustCompile(`\]\(([^():#\s]*)(?:#([^()\s]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	linkTarget   = regexp.MustCompile(`\]\(.*?\)`)
	notInAnchors = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestEachLinkLeadsToAFileAndAHeading(t *testing.T) {
	pages := []string{filepath.Join(checkout, "README.md")}
	for _, pattern := range []string{"*.md", "*/*.md"} {
		found, err := filepath.Glob(filepath.Join(checkout, "docs", pattern))
		if err != nil || len(found) == 0 {
			t.Fatalf("no page is called docs/%s: %v", pattern, err)
		}
		pages = append(pages, found...)
	}
	anchors := map[string][]string{}
	for _, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(withoutCode(t, page), -1) {
			file, anchor := page, link[2]
			if link[1] != "" {
				file = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
				continue
			}
			if anchor != "" && anchors[file] == nil {
				anchors[file] = anchorsOf(withoutCode(t, file))
			}
			if anchor != "" && !slices.Contains(anchors[file], anchor) {
				t.Errorf("%s links to %s#%s, which is no heading", page, link[1], anchor)
			}
		}
	}
}

func withoutCode(t *testing.T, page string) string {
	t.Helper()
	return fencedBlock.ReplaceAllString(read(t, page), "")
}

// anchorsOf returns those that GitHub gives the headings.
func anchorsOf(page string) []string {
	var anchors []string
	for _, line := range heading.FindAllStringSubmatch(page, -1) {
		words := strings.ToLower(linkTarget.ReplaceAllString(line[1], ""))
		anchors = append(anchors, strings.ReplaceAll(notInAnchors.ReplaceAllString(words, ""), " ", "-"))
	}
	return anchors
}

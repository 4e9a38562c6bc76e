package login

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// longestName is what a CanaryCommand has room for.
const longestName = 253

// Person is someone who has logged in, under the names that RBAC knows.
type Person struct {
	Name   string   `json:"name"`
	Groups []string `json:"groups,omitempty"`
	// Until is the end of the session.
	Until time.Time `json:"until"`
}

type personKey struct{}

// PersonOf returns whom a request is from, once Require has let it through.
func PersonOf(ctx context.Context) (Person, bool) {
	person, found := ctx.Value(personKey{}).(Person)
	return person, found
}

// personFrom reads the claims of a verified ID token, as an API server would.
func (o *Options) personFrom(claims map[string]any) (Person, error) {
	name, _ := claims[o.UserClaim].(string)
	person := Person{Name: o.UserPrefix + name, Until: time.Now().Add(o.SessionLength)}
	verified, stated := claims["email_verified"]
	switch party, named := claims["azp"]; {
	case named && party != o.ClientID:
		return Person{}, errors.New("the ID token was issued to another client")
	case name == "":
		return Person{}, fmt.Errorf("the ID token has no claim %s; an administrator can ask for its scope, or choose another claim", o.UserClaim)
	case o.UserClaim == "email" && stated && verified != true:
		return Person{}, errors.New("the identity provider has not verified your email address")
	case isReserved(person.Name):
		return Person{}, errors.New("names that begin with system: are Kubernetes' own")
	case len(person.Name) > longestName:
		return Person{}, fmt.Errorf("your name is longer than %d bytes", longestName)
	}

	groups, isList := claims[o.GroupsClaim].([]any)
	if !isList {
		groups = []any{claims[o.GroupsClaim]}
	}
	for _, claimed := range groups {
		if group, _ := claimed.(string); group != "" && !isReserved(o.GroupsPrefix+group) {
			person.Groups = append(person.Groups, o.GroupsPrefix+group)
		}
	}
	slices.Sort(person.Groups)
	return person, nil
}

// isReserved covers ServiceAccounts, nodes and system:masters, which no identity provider may speak for.
func isReserved(name string) bool { return strings.HasPrefix(name, "system:") }

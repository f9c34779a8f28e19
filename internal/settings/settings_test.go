package settings_test

import (
	"testing"

	"github.com/channelbar/channelbar/internal/settings"
)

func TestWeakTokens(t *testing.T) {
	for token, weak := range map[string]bool{
		"hunter2hunt!": true, "passwordpassword": true, "secret-secret-secret": true, "aaaaaaaaaaaaaaaaaaab": true,
		"correct horse battery": false, "0123456789abcdef0123456789abcdef": false, "f3a91c07be5d2846": false,
	} {
		if err := settings.CheckToken(token); (err != nil) != weak {
			t.Errorf("%q: %v", token, err)
		}
	}
}

func TestWithoutAPlanOnlyVisitorsAreKeptSmall(t *testing.T) {
	config, err := settings.ReadNative(map[string]string{"PLAN": "free", "MAX_URLS": "50000"})
	if err != nil {
		t.Fatal(err)
	}
	owner, visitor := config.LimitsFor(false), config.LimitsFor(true)
	if owner.MaxBytes != settings.Unlimited || owner.MaxURLs != 50_000 || visitor.MaxBytes != 250<<20 || visitor.MaxURLs != 20_000 {
		t.Errorf("the owner has %+v, and a visitor %+v", owner, visitor)
	}
}

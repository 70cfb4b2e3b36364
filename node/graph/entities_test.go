package graph

import (
	"strings"
	"testing"
)

func TestObviousEntitiesAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"Dana owns the billing service.":                         "dana, billing service",
		"Restart the worker, then ask Dana Okafor's team.":       "dana okafor",
		"See [[Release Plan|the plan]] and [[Costs#2026]]; [[x":  "release plan, costs",
		"SES reads `/etc/mail.conf` and/or cmd/send.go (twice).": "ses, /etc/mail.conf, cmd/send.go",
		"The auth-api talks to Redis, Kafka. It is a service.":   "auth-api, redis, kafka",
		"Read https://example.com/a/b on 1/2/2026":               "",
	} {
		if got := strings.Join(Entities(text), ", "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

package mcp

import (
	"strings"
	"testing"
	"time"

	"kith/node"
)

func TestAModelIsToldWhenAnItemHolds(t *testing.T) {
	march := time.Date(2030, time.March, 1, 0, 0, 0, 0, time.Local)
	told := tellRecalled(node.Recalled{Results: []node.Item{{Text: "Dana is on call", From: march.UTC(), Expires: march.AddDate(0, 1, 0).UTC()}}})
	if !strings.Contains(told, `"Dana is on call" holds from: 2030-03-01 until: 2030-04-01`) {
		t.Error(told)
	}
}

package node

import (
	"context"
	"errors"
	"testing"

	"kith/node/embed"
	"kith/node/embed/embedtest"
)

func TestOnBatteryItemsWaitToBeEmbeddedAndQueriesDoNot(t *testing.T) {
	r := newRig(t, "Alice")
	model, err := embed.Open(t.Context(), embed.Spec{Model: embedtest.Model(t, 1)})
	r.must(err)
	patient, on, off := patientModel{model, &r.power}, true, false
	ended, end := context.WithCancel(t.Context())
	end()

	do(r, person, SetPower, PowerRequest{Low: &on, Charging: &off})
	if _, err := patient.Items(ended, nil); !errors.Is(err, context.Canceled) {
		t.Error("it embedded on battery:", err)
	}
	_, err = patient.Query(t.Context(), "a question")
	r.must(err)
	done := make(chan error)
	go func() { _, err := patient.Items(t.Context(), []string{"a note"}); done <- err }()
	do(r, person, SetPower, PowerRequest{Charging: &on})
	r.must(<-done)
}

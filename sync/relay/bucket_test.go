package relay

import (
	"testing"

	"kith/sync/mesh"
	"kith/sync/relay/s3test"
)

func TestABucketKeepsLettersAsAFolderDoes(t *testing.T) {
	location := s3test.Start(t)
	testLetters(t, must(Bucket(location+"/team", "relay", "letters")))
	testLetters(t, must(Bucket(location, "relay", "letters"))) // beside another relay's prefix

	for _, unusable := range []Store{must(Bucket(location, "relay", "wrong")), must(Bucket(location+"-missing", "relay", "letters"))} {
		if _, err := Start(t.Context(), Config{Dir: t.TempDir(), Mode: mesh.Loopback, Store: unusable}); err == nil {
			t.Error("a relay started on a bucket that it cannot use")
		} else {
			t.Log(err)
		}
	}
}

func TestABucketNeedsAnEndpointAndKeys(t *testing.T) {
	for _, bad := range [][3]string{{"s3://mail", "a", "b"}, {"https://127.0.0.1", "a", "b"}, {"https://127.0.0.1/mail", "", ""}} {
		if _, err := Bucket(bad[0], bad[1], bad[2]); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

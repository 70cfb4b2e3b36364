package testnet

import "testing"

func TestALowPowerDeviceSyncsInBurstsAndSparesAMeteredNetwork(t *testing.T) {
	alice, bob, _ := sharedPack(t)
	offline := func() bool { return bob.Status().Network.Listening == "" }
	bob.Shell().Refuses(1, "only a person", "power", "--low")
	bob.Must("power", "--low", "--charging=false", "--metered")
	bob.Must("down") // which also ends the time that a join is given
	alice.Share("team", "sent while Bob was on a metered network")
	bob.Share("team", "written on a metered network")
	bob.Refuses(1, "--on-metered", "power", "sync")
	if !offline() || len(bob.Inbox()) != 0 {
		t.Fatal("it synced on a metered network")
	}

	bob.Must("power", "--on-metered")
	bob.Must("power", "sync")
	Agree("team", alice, bob)
	Until(t, "the burst ends", offline)

	alice.Share("team", "sent between bursts")
	bob.Must("power", "--open")
	Agree("team", alice, bob)
}

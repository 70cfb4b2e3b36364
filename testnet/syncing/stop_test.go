package syncing

import (
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"
)

func TestWhatIsWrittenJustBeforeStoppingStillArrives(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob := d[0], d[1]
	eventually(t, "Alice knows where Bob is", func() bool { news, _ := alice.mesh.Sightings([]peer.ID{bob.peer()}, 0); return len(news) > 0 })
	burst := alice.share(pack, texts(300)...) // too large for gossip
	alice.down()
	bob.gets(burst)

	beforeDialling := alice.up().share(pack, "from a device that has only just started")
	alice.down()
	bob.gets(beforeDialling)
}

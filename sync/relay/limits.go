package relay

import "time"

const (
	// MaxLetter is the most that one letter holds.
	MaxLetter = 8 << 20

	maxDevices  = 1024 // connected at once
	maxRequests = 8    // under way for one device
	maxListed   = 4096 // letters in one listing
	overhead    = 1 << 10

	// blockSize is the least that a letter counts for, which bounds their number.
	blockSize = 4 << 10
)

// A Quota bounds what a mailbox keeps.
type Quota struct {
	Total  int64         // bytes in all
	Sender int64         // bytes from one device
	Keep   time.Duration // after which a letter is dropped
}

// DefaultQuota suits a small server.
var DefaultQuota = Quota{Total: 10 << 30, Sender: 1 << 30, Keep: 30 * 24 * time.Hour}

package trust

// The limits of people and packs.
const (
	// MaxName bounds a person's name and a device's label, in bytes.
	MaxName = 64
	// MaxChain bounds the links from a root key to a device.
	MaxChain = 16
	// MaxDevices bounds the devices of one person.
	MaxDevices = 16
	// MaxPackDevices bounds the devices of one pack. It is checked at the
	// invite, and leaves room below maxRecipients for devices linked later.
	MaxPackDevices = 500
	// MaxChanges bounds the membership entries of anyone but the owner, in one pack.
	MaxChanges = 1024
	// MaxRelays bounds the relays of one pack.
	MaxRelays = 8

	// age encrypts to more recipients than this, but then refuses to decrypt.
	maxRecipients = 1024
)

package web

import (
	"errors"

	"kith/node"
)

func init() {
	page("/devices", showDevices)
	act("/device/link", func(v *visit) (outcome, error) {
		link, err := call(v, node.LinkDevice, false)
		if err != nil {
			return outcome{}, err
		}
		return showing("device-link", link)
	})
	act("/device/revoke", revokeDevice)
	act("/dismiss", does(node.Dismiss, "It is hidden, on all of your devices.", func(v *visit) []string { return []string{v.field("id")} }))
}

func showDevices(v *visit) (view, error) {
	own, listErr := call(v, node.ListDevices, struct{}{})
	network, err := call(v, node.Peers, personal)
	contacts := map[string]*node.Peer{}
	for _, p := range network.Packs {
		for _, peer := range p.Peers {
			contacts[peer.Device] = &peer
		}
	}
	data := map[string]any{"Devices": own.Devices, "Warnings": own.Warnings, "Contacts": contacts, "Network": network}
	if _, err := call(v, node.LinkDevice, true); err != nil {
		data["CannotLink"] = sentence(err)
	}
	return view{"Devices", "devices", "devices", data}, errors.Join(listErr, err)
}

// revokeDevice shows what would be lost. The next press revokes.
func revokeDevice(v *visit) (outcome, error) {
	since, err := v.date("since")
	if err != nil {
		return outcome{}, err
	}
	req := node.RevokeDeviceRequest{Device: v.field("device"), Since: since, Preview: v.field("seen") == ""}
	revoked, err := call(v, node.RevokeDevice, req)
	if err == nil && req.Preview {
		return showing("revoking", revoked)
	}
	return outcome{Say: "Revoked. Each member stops sharing with it on hearing of it."}, err
}

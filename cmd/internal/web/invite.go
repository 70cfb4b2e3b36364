package web

import (
	"fmt"
	"html/template"
	"strings"

	"rsc.io/qr"

	"kith/cmd/internal/words"
	"kith/node"
)

func init() {
	act("/invite", func(v *visit) (outcome, error) {
		invite, err := call(v, node.Invite, node.InviteRequest{Pack: v.field("pack"), Role: v.field("role")})
		if err != nil {
			return outcome{}, err
		}
		return showing("invitation", invite)
	})
	act("/invite/cancel", does(node.CancelInvite, "That link no longer works.", func(v *visit) string { return v.field("id") }))
	act("/join", join)
}

// join shows who invites, and to what. The next press joins.
func join(v *visit) (outcome, error) {
	link := v.field("link")
	joined, err := call(v, node.Join, node.JoinRequest{Link: link, Preview: v.field("seen") != link})
	switch {
	case err != nil:
		return outcome{}, err
	case v.field("seen") != link:
		return showing("welcome", pair(joined, link))
	case joined.Waiting > 0:
		return outcome{Say: fmt.Sprintf("You have joined %s, which has %s for you to review.", joined.Pack, words.Count(joined.Waiting, "item")), Go: "inbox"}, nil
	}
	return outcome{Say: "You have joined " + joined.Pack + ".", Go: "packs"}, nil
}

// qrCode draws a link for a camera.
func qrCode(link string) (template.HTML, error) {
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return "", err
	}
	const margin = 4 // the least that the standard allows
	var dots strings.Builder
	for y := range code.Size {
		for x := range code.Size {
			if code.Black(x, y) {
				fmt.Fprintf(&dots, "M%d %dh1v1h-1z", x+margin, y+margin)
			}
		}
	}
	return template.HTML(fmt.Sprintf(`<svg class="qr" role="img" aria-label="The link as a QR code" viewBox="0 0 %d %[1]d"><path d="%s"/></svg>`,
		code.Size+2*margin, dots.String())), nil
}

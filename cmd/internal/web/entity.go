package web

import "kith/node"

func init() {
	page("/entity", func(v *visit) (view, error) {
		around, err := call(v, node.Neighbours, v.Form.Get("name"))
		return view{"Entity", "", "entity", &around}, err
	})
}

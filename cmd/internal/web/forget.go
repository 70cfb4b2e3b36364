package web

import "kith/node"

func init() {
	page("/forgotten", func(v *visit) (view, error) {
		log, err := call(v, node.Forgotten, node.ListRequest{Limit: 5 * pageSize})
		return view{"Forgotten", "forgotten", "forgotten", log}, err
	})
	act("/forget", forget)
}

// forget shows all that would go with an item. The next press forgets just that.
func forget(v *visit) (outcome, error) {
	req := node.ForgetRequest{
		IDs: []string{v.field("id")}, Reason: v.field("reason"), Erase: v.field("erase") != "",
		Version: v.field("seen"), Preview: v.field("seen") == "",
	}
	forgot, err := call(v, node.Forget, req)
	if err == nil && req.Preview {
		return showing("forgetting", forgot)
	}
	return outcome{Say: "Forgotten."}, err
}

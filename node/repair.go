package node

import (
	"context"
	"errors"
	"fmt"
	"os"

	"kith/node/replica"
	"kith/node/store"
)

// Repaired says what a repair found.
type Repaired struct {
	replica.Rebuilt
	// Unreadable counts the stretches of the store that failed their checksums.
	Unreadable int `json:"unreadable"`
}

// Repair rebuilds all that follows from the ledger, and notes what to ask of
// members. It works on a copy, so a failure changes nothing. No daemon may be running.
func Repair(ctx context.Context, home Home) (out Repaired, err error) {
	id, err := home.identity()
	if err != nil {
		return out, err
	}
	out.Unreadable, err = store.Salvage(ctx, home.path(storeDir), func(st *store.Store) (err error) {
		if out.Rebuilt, err = replica.Rebuild(ctx, st, id); err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(home.path(indexDir)), home.Prepare()) // its documents have new numbers
	})
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrFull) {
		err = fmt.Errorf("%w. Nothing was changed. Move this home aside, and then `kith restore` a backup or `kith device join` from another of your devices", err)
	}
	return out, err
}

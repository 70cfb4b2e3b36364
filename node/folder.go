package node

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kith/node/feed"
	"kith/node/replica"
	"kith/ontology"
)

// foldersKey maps this device's project folders to packs. The map is in the home
// and not in the folders, so that nothing in a cloned repository has a say.
const foldersKey = "/folders"

type folderMap map[string]ontology.PackID

// UsePackRequest ties a folder, given as an absolute path, to a pack. With neither
// Pack nor Clear it only asks.
type UsePackRequest struct {
	Folder string `json:"folder"`
	Pack   string `json:"pack,omitempty"`
	Clear  bool   `json:"clear,omitempty"`
}

// A Folder is a project folder, with the pack that writes from inside it go to.
type Folder struct {
	Folder string `json:"folder"`
	Pack   string `json:"pack"`
}

// Folders lists them.
type Folders struct {
	Folders []Folder `json:"folders"`
}

// UsePack sets where writes from a folder go by default. It grants nothing.
func UsePack(_ context.Context, s *Session, req UsePackRequest) (Folders, error) {
	out := Folders{Folders: []Folder{}}
	if req.Pack != "" || req.Clear {
		if err := tieFolder(s, req); err != nil {
			return out, err
		}
	}
	folders, err := stored[folderMap](s.store, foldersKey)
	if folders == nil {
		return out, err
	}
	for _, folder := range slices.Sorted(maps.Keys(*folders)) {
		if pack := (*folders)[folder]; s.granted(pack) {
			out.Folders = append(out.Folders, Folder{folder, s.view.PackName(pack)})
		}
	}
	return out, err
}

func tieFolder(s *Session, req UsePackRequest) error {
	if err := s.needsPerson("tie a folder to a pack"); err != nil {
		return err
	}
	folder, err := feed.Resolve(req.Folder)
	if info, _ := os.Stat(folder); req.Clear && err != nil {
		folder = req.Folder // it may be gone by now
	} else if info == nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; name one that exists", req.Folder)
	}
	return s.update(func(tx *replica.Tx) error {
		folders := folderMap{}
		if old, err := stored[folderMap](tx.Store, foldersKey); err != nil {
			return err
		} else if old != nil {
			folders = *old
		}
		if delete(folders, folder); !req.Clear {
			pack, err := s.pack(req.Pack)
			if err != nil {
				return err
			}
			folders[folder] = pack.ID
		}
		tx.Store.Put(foldersKey, ontology.Encode(folders))
		return nil
	})
}

// folderPack returns the pack of the nearest tied folder around the caller, if the caller may use it.
func (s *Session) folderPack() (*replica.Pack, error) {
	if s.dir == "" {
		return nil, nil
	}
	folders, err := stored[folderMap](s.store, foldersKey)
	if folders == nil {
		return nil, err
	}
	dir, err := feed.Resolve(s.dir)
	if err != nil {
		dir = s.dir
	}
	for ; ; dir = filepath.Dir(dir) {
		if pack, ok := (*folders)[dir]; ok && s.granted(pack) {
			return s.view.Pack(pack), nil
		} else if ok || dir == filepath.Dir(dir) {
			return nil, nil
		}
	}
}

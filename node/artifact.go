package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"kith/node/feed"
	"kith/node/replica"
	"kith/ontology"
)

// MaxArtifact bounds the bytes of one artifact.
const MaxArtifact = 2 << 20

// ArtifactRequest carries a file that the caller produced.
type ArtifactRequest struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
	Pack    string `json:"pack,omitempty"`
}

// Artifact keeps a file as data, so that a claim can cite it as evidence.
func Artifact(_ context.Context, s *Session, req ArtifactRequest) (Item, error) {
	switch {
	case strings.TrimSpace(req.Name) == "" || len(req.Name) > ontology.MaxLabel:
		return Item{}, Usage.Errorf("give the artifact a short name, such as test.log")
	case len(req.Content) == 0:
		return Item{}, Usage.Errorf("the artifact is empty; give its content")
	case len(req.Content) > MaxArtifact:
		return Item{}, Usage.Errorf("the artifact is over the limit of %d MB; keep only the part that matters", MaxArtifact>>20)
	}
	pack, err := s.packToWrite(req.Pack)
	if err != nil {
		return Item{}, err
	}
	content := redactOriginal(req.Content)
	it := ontology.Item{Text: filepath.Base(req.Name), Ref: fmt.Sprintf("sha256:%x", sha256.Sum256(content)), Agent: s.viewer.Agent}
	it.Salt = s.saltFor("artifact", pack.ID, &it)
	body, err := s.author(it)
	if err != nil {
		return Item{}, err
	}
	err = s.update(func(tx *replica.Tx) error {
		if rec, err := tx.Record(body.ID); err != nil || len(rec.Events) > 0 {
			return err
		}
		tx.Store.Put(originalKey(body.ID, 0), content)
		tx.Store.Put(sourceKey(body.ID), ontology.Encode(sourceRecord{
			Source: feed.Source{Size: int64(len(content))}, Pack: pack.ID, Agent: s.viewer.Agent, Chunks: 1, Whole: true, Artifact: true,
		}))
		act := ontology.Act{Targets: []ontology.Target{{Item: body.ID}}, Pack: pack.ID, Tier: ontology.Data, Agent: s.viewer.Agent, Via: s.via}
		return tx.Act(tx.Local(), ontology.Capture, act, body)
	})
	if err != nil {
		return Item{}, err
	}
	return s.showIn(body.ID, pack.ID)
}

// OriginalRequest asks for one chunk of a kept file, counting from 0.
type OriginalRequest struct {
	ID    string `json:"id"`
	Chunk int    `json:"chunk,omitempty"`
}

// A Chunk is a piece of a kept file.
type Chunk struct {
	Content []byte `json:"content"`
	More    bool   `json:"more,omitempty"`
}

// Original reads an artifact, or the kept copy of an imported file. The latter is
// for the person alone, as it still holds any passage that they have since forgotten.
func Original(_ context.Context, s *Session, req OriginalRequest) (Chunk, error) {
	f, err := s.item(req.ID)
	if err != nil {
		return Chunk{}, err
	}
	source, err := stored[sourceRecord](s.store, sourceKey(f.ID))
	switch {
	case err != nil:
		return Chunk{}, err
	case source == nil || f.sight < ontology.Whole:
		return Chunk{}, NotFound.Errorf("item %s is no file; `kith why` shows the file among a passage's evidence", f.ID.Short())
	case !source.Artifact && !s.isPerson():
		return Chunk{}, PersonNeeded("read the original of an imported file")
	case !source.Whole || req.Chunk >= source.Chunks:
		return Chunk{}, NotFound.Errorf("no copy of it is kept: it was empty, deleted, erased or only partly imported, or held a credential")
	}
	content, err := s.store.Get(originalKey(f.ID, req.Chunk))
	return Chunk{Content: content, More: req.Chunk+1 < source.Chunks}, err
}

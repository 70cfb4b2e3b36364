package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"kith/node/embed"
	"kith/ontology"
)

// maxModelSetting bounds a model's name, endpoint and key together, in bytes.
const maxModelSetting = 16 << 10

// ModelChoices is the models in use, and those that can be had by name.
type ModelChoices struct {
	Models
	// Override is the KITH_MODEL with which the daemon started.
	Override string       `json:"override,omitempty"`
	Catalog  []embed.Card `json:"catalog"`
}

// ShowModels reports on the models.
func ShowModels(_ context.Context, s *Session, _ struct{}) (ModelChoices, error) {
	return ModelChoices{s.models.state(s.index.Progress()), os.Getenv(modelVariable), embed.Catalog()}, nil
}

// ModelRequest chooses the embedding model, or the reranker. A folder is an absolute path.
type ModelRequest struct {
	embed.Spec
	Reranker bool `json:"reranker,omitempty"`
}

// UseModel tries a model, saves the choice and takes it up. One that does not work changes nothing.
func UseModel(ctx context.Context, s *Session, req ModelRequest) (ModelChoices, error) {
	if err := s.needsPerson("change a model"); err != nil {
		return ModelChoices{}, err
	}
	if len(req.Model)+len(req.Endpoint)+len(req.Key) > maxModelSetting {
		return ModelChoices{}, Usage.Errorf("a model's name, endpoint and key may take %d bytes together; check what you passed", maxModelSetting)
	}
	if _, named := req.Card(); !named && !req.IsOff() && req.Endpoint == "" && !filepath.IsAbs(req.Model) {
		return ModelChoices{}, NotFound.Errorf("%q is neither a folder nor a model's name; `kith model` lists the names", req.Model)
	}
	key, check, set := embedderKey, s.models.embedder.Check, s.models.embedder.Set
	if req.Reranker {
		key, check, set = rerankerKey, s.models.reranker.Check, s.models.reranker.Set
	}
	if err := check(ctx, req.Spec); err != nil {
		return ModelChoices{}, err
	}
	if err := s.store.Put(key, ontology.Encode(req.Spec)); err != nil {
		return ModelChoices{}, err
	}
	if err := set(req.Spec); err != nil {
		return ModelChoices{}, err
	}
	s.models.awaitLoad(ctx)
	return ShowModels(ctx, s, struct{}{})
}

// PullModels starts afresh on the chosen models, and downloads what is missing or damaged.
// It does not wait for that.
func PullModels(ctx context.Context, s *Session, _ struct{}) (ModelChoices, error) {
	if err := errors.Join(s.models.embedder.Retry(), s.models.reranker.Retry()); err != nil {
		return ModelChoices{}, err
	}
	return ShowModels(ctx, s, struct{}{})
}

package node

import (
	"context"
	"os"

	"kith/node/embed"
	"kith/node/recall"
	"kith/ontology"
)

// The choices stay on the device: a folder or an endpoint means nothing on another.
const (
	embedderKey = "/model/embedder"
	rerankerKey = "/model/reranker"
)

// modelVariable overrides the saved choice when the daemon starts. It cannot name an
// endpoint, since an agent with a shell can set it.
const modelVariable = "KITH_MODEL"

// models keeps the index supplied with the models that the person chose.
type models struct {
	embedder *embed.Slot[embed.Model]
	reranker *embed.Slot[embed.Reranker]
}

// A patientModel embeds items only when the power profile allows, and queries at once.
type patientModel struct {
	*embed.Model
	power *governor
}

func (m patientModel) Items(ctx context.Context, texts []string) ([][]float32, error) {
	if err := m.power.await(ctx, Power.mayWork); err != nil {
		return nil, err
	}
	return m.Model.Items(ctx, texts)
}

func newModels(index *recall.Index, screener *screener, power *governor) *models {
	m := &models{
		embedder: embed.NewSlot(embed.Open, func(m *embed.Model) error {
			if m == nil {
				screener.use(nil)
				return index.SetEmbedder(nil)
			}
			screener.use(m)
			return index.SetEmbedder(patientModel{m, power})
		}),
		reranker: embed.NewSlot(embed.OpenReranker, func(r *embed.Reranker) error {
			if r == nil {
				index.SetReranker(nil)
			} else {
				index.SetReranker(r)
			}
			return nil
		}),
	}
	mayDownload := func(ctx context.Context) error { return power.await(ctx, Power.mayDownload) }
	m.embedder.BeforeDownload, m.reranker.BeforeDownload = mayDownload, mayDownload
	return m
}

func (m *models) close() error {
	m.embedder.Close()
	m.reranker.Close()
	return nil
}

// awaitLoad lets the recall that started the daemon search by meaning too.
func (m *models) awaitLoad(ctx context.Context) {
	m.embedder.AwaitLoad(ctx)
	m.reranker.AwaitLoad(ctx)
}

func startModels(n *Node) error {
	embedder, reranker := embed.Spec{Model: embed.DefaultModel}, embed.Spec{Model: embed.Off}
	for key, spec := range map[string]*embed.Spec{embedderKey: &embedder, rerankerKey: &reranker} {
		saved, err := n.store.Get(key)
		if err == nil && saved != nil {
			err = ontology.Decode(saved, spec)
		}
		if err != nil {
			return err
		}
	}
	if name := os.Getenv(modelVariable); name != "" {
		embedder = embed.Spec{Model: name}
	}
	if err := n.models.embedder.Set(embedder); err != nil {
		return err
	}
	return n.models.reranker.Set(reranker)
}

// Models says how the embedding model and the reranker stand.
type Models struct {
	Model    embed.State `json:"model"`
	Reranker embed.State `json:"reranker"`
}

func (m *models) state(progress recall.Progress) Models {
	st := Models{m.embedder.State(), m.reranker.State()}
	// A model that opened may fail later, which only the index sees.
	if progress.Err != nil && st.Model.Problem == "" {
		st.Model.Problem = progress.Err.Error()
	}
	return st
}

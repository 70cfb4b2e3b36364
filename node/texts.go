package node

import "context"

// texts gives the models the text of documents, which the index does not keep.
func (x *indexer) texts(_ context.Context, docs []uint32) ([]string, error) {
	v, texts := x.replica.View(), make([]string, len(docs))
	for i, n := range docs {
		doc, err := document(v, n)
		if err != nil {
			return nil, err
		}
		texts[i] = doc.Text
	}
	return texts, nil
}

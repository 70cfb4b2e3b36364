package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	endpointBatch = 32
	// maxSent bytes of prose fit the 512 tokens that small models read; shortSent bytes of anything do.
	maxSent, shortSent = 1500, 250
	maxAnswer          = 32 << 20
	// A server may have to load its model first, but a person waits for a query.
	batchTimeout, queryTimeout = 2 * time.Minute, 5 * time.Second
)

// errRefused marks the statuses with which servers refuse a text that is too long.
var errRefused = errors.New("it refused the request")

// An endpoint is a model behind an OpenAI-compatible API.
type endpoint struct{ Spec }

func (e endpoint) vectors(ctx context.Context, texts []string, query bool) (all [][]float32, err error) {
	timeout := batchTimeout
	if query {
		timeout = queryTimeout
	}
	for batch := range slices.Chunk(texts, endpointBatch) {
		vectors, err := e.embeddings(ctx, timeout, batch)
		if err != nil {
			return nil, err
		}
		all = append(all, vectors...)
	}
	return all, nil
}

func (e endpoint) embeddings(ctx context.Context, timeout time.Duration, texts []string) ([][]float32, error) {
	var answer struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	request := func(limit int) any { return map[string]any{"model": e.Model, "input": clip(texts, limit)} }
	if err := e.ask(ctx, timeout, "/embeddings", request, &answer); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for _, d := range answer.Data {
		if d.Index >= 0 && d.Index < len(texts) {
			vectors[d.Index] = d.Embedding
		}
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 }) {
		return nil, e.fail(errors.New("it did not answer with one vector for each text"))
	}
	return vectors, nil
}

// scores calls /rerank, which llama.cpp, vLLM, Jina and Cohere share.
func (e endpoint) scores(ctx context.Context, query string, texts []string) ([]float32, error) {
	var answer struct {
		Results []struct {
			Index int
			Score float32 `json:"relevance_score"`
		}
	}
	request := func(limit int) any {
		return map[string]any{"model": e.Model, "query": clip([]string{query}, shortSent)[0], "documents": clip(texts, limit)}
	}
	if err := e.ask(ctx, queryTimeout, "/rerank", request, &answer); err != nil {
		return nil, err
	}
	scores, seen := make([]float32, len(texts)), map[int]bool{}
	for _, r := range answer.Results {
		if r.Index >= 0 && r.Index < len(texts) {
			scores[r.Index], seen[r.Index] = r.Score, true
		}
	}
	if len(seen) != len(texts) {
		return nil, e.fail(errors.New("it did not answer with one score for each text"))
	}
	// llama.cpp answers with logits, the others with shares.
	if slices.Min(scores) < 0 || slices.Max(scores) > 1 {
		for i, logit := range scores {
			scores[i] = sigmoid(logit)
		}
	}
	return scores, nil
}

// ask sends shorter texts after a refusal, so that one that is dense in tokens does not hold up the rest.
func (e endpoint) ask(ctx context.Context, timeout time.Duration, path string, request func(limit int) any, answer any) error {
	err := e.post(ctx, timeout, path, request(maxSent), answer)
	if errors.Is(err, errRefused) {
		err = e.post(ctx, timeout, path, request(shortSent), answer)
	}
	return err
}

func (e endpoint) post(ctx context.Context, timeout time.Duration, path string, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(e.Endpoint, "/")+path, bytes.NewReader(body))
	if err != nil {
		return e.fail(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	// A redirect would take the text to an address that the person did not set.
	client := http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return e.fail(fmt.Errorf("it does not answer (%w)", errors.Unwrap(err)))
	}
	defer resp.Body.Close()
	// An error's body may echo an item's text, so it is never shown.
	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return e.fail(fmt.Errorf("%w with %s", errRefused, statusText(resp)))
	default:
		return e.fail(fmt.Errorf("it answered %s", statusText(resp)))
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(answer) != nil {
		return e.fail(fmt.Errorf("its answer to %s is not the JSON that the API defines", path))
	}
	return nil
}

func (e endpoint) fail(cause error) error {
	return fmt.Errorf("%w: %s: %w; check that it runs, and the address, model and key", ErrEndpoint, e.Spec, cause)
}

// statusText leaves out the phrase that the server chose.
func statusText(resp *http.Response) string {
	return fmt.Sprintf("%d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

// clip cuts each text to limit bytes. Servers refuse an empty text, so that becomes a space.
func clip(texts []string, limit int) []string {
	clipped := make([]string, len(texts))
	for i, text := range texts {
		if clipped[i] = strings.ToValidUTF8(text[:min(len(text), limit)], ""); clipped[i] == "" {
			clipped[i] = " "
		}
	}
	return clipped
}

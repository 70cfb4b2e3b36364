package node

import (
	"context"
	"net/url"
	"strings"

	"kith/ontology"
)

// Extraction's settings stay on this device.
const (
	endpointKey        = "/extract/endpoint"
	instructionsPrefix = "/extract/instructions/" // pack id
	maxInstructions    = 2000                     // bytes
)

// An ExtractionEndpoint is an OpenAI-compatible server. With none, extraction goes by cues.
type ExtractionEndpoint struct {
	Endpoint string `json:"endpoint"`
	Model    string `json:"model,omitempty"`
	Key      string `json:"key,omitempty"` // never sent back
}

// ExtractionSettings holds the endpoint, and what one pack tells its model to keep.
type ExtractionSettings struct {
	ExtractionEndpoint
	Pack         string `json:"pack"`
	Instructions string `json:"instructions,omitempty"`
}

// ExtractionRequest changes what it does not leave nil.
type ExtractionRequest struct {
	Endpoint     *ExtractionEndpoint `json:"endpoint,omitempty"`
	Pack         string              `json:"pack,omitempty"`
	Instructions *string             `json:"instructions,omitempty"`
}

// SetExtraction changes and reports the settings.
func SetExtraction(_ context.Context, s *Session, req ExtractionRequest) (ExtractionSettings, error) {
	if err := s.needsPerson("see or change how claims are extracted"); err != nil {
		return ExtractionSettings{}, err
	}
	pack, err := s.packToWrite(req.Pack)
	if err == nil && req.Endpoint != nil {
		err = setEndpoint(s, *req.Endpoint)
	}
	if err == nil && req.Instructions != nil {
		if len(*req.Instructions) > maxInstructions {
			return ExtractionSettings{}, Usage.Errorf("the instructions are %d bytes and the limit is %d; shorten them", len(*req.Instructions), maxInstructions)
		}
		err = s.store.Put(instructionsPrefix+pack.ID.String(), ontology.Encode(strings.TrimSpace(*req.Instructions)))
	}
	if err != nil {
		return ExtractionSettings{}, err
	}
	settings, err := extractionSettings(s, pack.ID)
	settings.Key = ""
	return settings, err
}

func setEndpoint(s *Session, e ExtractionEndpoint) error {
	if e.Endpoint == "" {
		return s.store.Put(endpointKey, nil)
	}
	u, err := url.Parse(e.Endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return Usage.Errorf("the endpoint should look like http://127.0.0.1:8080/v1, with no key in it")
	}
	if len(e.Endpoint)+len(e.Model)+len(e.Key) > ontology.MaxWhy {
		return Usage.Errorf("the endpoint, model and key may take %d bytes together; check what you passed", ontology.MaxWhy)
	}
	return s.store.Put(endpointKey, ontology.Encode(e))
}

func extractionSettings(s *Session, pack ontology.PackID) (ExtractionSettings, error) {
	settings := ExtractionSettings{Pack: s.view.PackName(pack)}
	endpoint, err := stored[ExtractionEndpoint](s.store, endpointKey)
	if err != nil {
		return settings, err
	} else if endpoint != nil {
		settings.ExtractionEndpoint = *endpoint
	}
	instructions, err := stored[string](s.store, instructionsPrefix+pack.String())
	if instructions != nil {
		settings.Instructions = *instructions
	}
	return settings, err
}

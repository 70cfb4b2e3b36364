package cli

import (
	"kith/cmd/internal/api"
	"kith/node"
)

func init() {
	exportFormats["turtle"] = func(a *app, req node.ExportRequest) error { return exportRDF(a, node.RDFRequest{ExportRequest: req}) }
	exportFormats["jsonld"] = func(a *app, req node.ExportRequest) error {
		return exportRDF(a, node.RDFRequest{ExportRequest: req, JSON: true})
	}
}

func exportRDF(a *app, req node.RDFRequest) error {
	for {
		page, err := call(a, api.ExportRDF, req)
		if err == nil {
			_, err = a.out.WriteString(page.Text)
		}
		if req.From = page.Next; err != nil || page.Next == 0 {
			return err
		}
	}
}

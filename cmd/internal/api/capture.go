package api

import (
	"context"

	"kith/node"
	"kith/node/feed"
)

// The use cases of taking in files and conversations.
var (
	Sources  = define("import/sources", node.Sources)
	Take     = define("import/take", node.Take)
	Artifact = define("artifact", node.Artifact)
	Original = define("original", node.Original)
	UsePack  = define("pack/use", node.UsePack)

	Extract        = define("extract", node.Extract)
	SetExtraction  = define("extract/set", node.SetExtraction)
	MintAgentToken = define("token/agent", node.MintAgentToken)
)

// Sink returns the daemon's end of an import that this process reads.
func (c *Client) Sink(pack, tier string) feed.Sink {
	return feed.Sink{
		Known: func(ctx context.Context, paths []string) ([]feed.Source, error) {
			list, err := Sources.Call(ctx, c, node.ImportRequest{Paths: paths, Pack: pack, Tier: tier})
			return list.Sources, err
		},
		Take: func(ctx context.Context, parts []feed.Part, more bool) (feed.Tally, error) {
			return Take.Call(ctx, c, node.TakeRequest{Parts: parts, Pack: pack, Tier: tier, More: more})
		},
	}
}

// ExtractAll calls [Extract] until the file is done, and hands made each call's claims.
func (c *Client) ExtractAll(ctx context.Context, req node.ExtractRequest, made func([]node.Item)) error {
	for {
		out, err := Extract.Call(ctx, c, req)
		if made(out.Items); err != nil || out.Next == 0 {
			return err
		}
		req.From = out.Next
	}
}

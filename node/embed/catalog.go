package embed

import "kith/node/embed/internal/bert"

// The models that kith uses unless told otherwise.
const (
	DefaultModel    = "all-MiniLM-L6-v2"
	DefaultReranker = "ms-marco-MiniLM-L6-v2"
)

// A Card describes a model that kith can download by name.
type Card struct {
	Name     string `json:"name"`
	About    string `json:"about"`
	Reranker bool   `json:"reranker"`
	Size     int64  `json:"size"` // of the download, in bytes

	repository, revision string
	files                []pin
	usage                usage
}

// A pin fixes one file's content.
type pin struct {
	name   string
	size   int64
	sha256 string
}

// Catalog lists the models that have a name.
func Catalog() []Card {
	cards := []Card{{
		Name:       DefaultModel,
		About:      "the default: English, fast",
		repository: "sentence-transformers/all-MiniLM-L6-v2",
		revision:   "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		usage:      usage{Pieces: 256, LatinOnly: true},
		files: []pin{
			{bert.ConfigFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{bert.TokenizerFile, 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{bert.WeightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	}, {
		Name:       "e5-small-v2",
		About:      "English, reads texts twice as long, at half the speed",
		repository: "intfloat/e5-small-v2",
		revision:   "ffb93f3bd4047442299a41ebb6fa998a38507c52",
		usage:      usage{Pieces: 512, LatinOnly: true, QueryPrefix: "query: ", ItemPrefix: "passage: "},
		files: []pin{
			{bert.ConfigFile, 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"},
			{bert.TokenizerFile, 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{bert.WeightsFile, 133466304, "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"},
		},
	}, {
		Name:       DefaultReranker,
		About:      "a reranker: English",
		Reranker:   true,
		repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
		revision:   "233902d25c440f23af6f7d6e94d2946bac0bee0a",
		usage:      usage{Pieces: 256},
		files: []pin{
			{bert.ConfigFile, 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"},
			{bert.TokenizerFile, 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{bert.WeightsFile, 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
		},
	}}
	for i := range cards {
		for _, f := range cards[i].files {
			cards[i].Size += f.size
		}
	}
	return cards
}

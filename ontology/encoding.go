package ontology

import "github.com/fxamacker/cbor/v2"

var (
	encoder = must(cbor.EncOptions{
		Sort:          cbor.SortCoreDeterministic,
		IndefLength:   cbor.IndefLengthForbidden,
		NilContainers: cbor.NilContainerAsEmpty,
	}.EncMode())
	decoder = must(cbor.DecOptions{
		DupMapKey:       cbor.DupMapKeyEnforcedAPF,
		IndefLength:     cbor.IndefLengthForbidden,
		TagsMd:          cbor.TagsForbidden,
		MaxNestedLevels: 16,
	}.DecMode())
)

// Encode returns v as deterministic CBOR. It panics on a type that CBOR cannot
// hold, which no input can cause.
//
// Structs that travel are maps with integer keys. A later release may add a
// key only where it is safe for an older one to ignore it, and never reuses one.
func Encode(v any) []byte { return must(encoder.Marshal(v)) }

// Decode reads what [Encode] wrote, and skips keys that it does not know.
func Decode(data []byte, v any) error { return decoder.Unmarshal(data, v) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

var cborDecoding = sync.OnceValues(func() (cbor.DecMode, error) {
	const undefined = 23 // the library would read it as null
	simple, err := cbor.NewSimpleValueRegistryFromDefaults(cbor.WithRejectedSimpleValue(undefined))
	if err != nil {
		return nil, err
	}
	return cbor.DecOptions{
		DupMapKey: cbor.DupMapKeyEnforcedAPF, DefaultMapType: reflect.TypeFor[map[string]cborItem](),
		MaxNestedLevels: maxModelDepth + 1, MaxArrayElements: maxModelValues, MaxMapPairs: maxModelValues,
		BigIntDec: cbor.BigIntDecodePointer, NaN: cbor.NaNDecodeForbidden, Inf: cbor.InfDecodeForbidden, SimpleValues: simple,
	}.DecMode()
})

// A cborDecoder reads a CBOR sequence. Each item stands as a line of its own.
type cborDecoder struct {
	cborFramer
	model   modelReader
	values  tree
	source  *source // is given each item's canonical text, unless it is nil
	line    []byte
	pos     ast.Pos
	offset  int64 // of the current item in the input
	stopped bool
}

func newCBORDecoder(input *bufio.Reader, kept *source, c *config) *cborDecoder {
	d := &cborDecoder{source: kept, pos: ast.Pos{Column: 1}}
	if d.src = input; isHex(input) {
		d.src = hexReader(input)
	}
	d.model = modelReader{resolve: c.resolve, place: func(value) diag.Place { return diag.Place{Pos: d.pos} }}
	return d
}

func (d *cborDecoder) decode() (ast.Term, findings, error) {
	mode, err := cborDecoding()
	if err != nil {
		return nil, findings{}, err
	}
	if d.stopped || (!d.has(1) && d.err == nil) {
		return nil, findings{}, io.EOF
	}
	d.pos.Line++
	size, problem := d.frame()
	if problem != nil && d.err != nil {
		if problem = explainHex(d.err); problem == nil {
			return nil, findings{}, d.err
		}
	}
	var term ast.Term
	var found findings
	if d.stopped = problem != nil; !d.stopped { // without its size, the next item cannot be found
		problem = d.unmarshal(mode, d.held()[:size])
	}
	if problem == nil {
		term, found = d.model.read(d.values)
	} else {
		found.add(problem, diag.Place{Pos: d.pos})
	}
	for i := range found.errors {
		found.errors[i].Related = []diag.Note{{Text: fmt.Sprintf("this is item %d of the CBOR, which starts at byte %d", d.pos.Line, d.offset)}}
	}
	d.keep(term, found)
	d.mark, d.offset = d.mark+size, d.offset+int64(size)
	return term, found, nil
}

func (d *cborDecoder) keep(term ast.Term, found findings) {
	if d.source == nil {
		return
	}
	if d.line = d.line[:0]; len(found.errors) == 0 {
		d.line, _ = AppendText(d.line, term) // the model has checked it
	}
	d.line = append(d.line, '\n')
	_, _ = d.source.Write(d.line) // it cannot fail
}

func notCBOR(why string) *fault {
	return &fault{CodeSyntax, "this is not AICL's CBOR: " + why, "it has maps with text keys, arrays, text, numbers, booleans and null, and no tags but those of big integers"}
}

func (d *cborDecoder) unmarshal(mode cbor.DecMode, data []byte) *fault {
	var item cborItem
	if err := mode.Unmarshal(data, &item); err != nil {
		if _, ok := errors.AsType[*cbor.UnmarshalTypeError](err); ok {
			return notCBOR("a map has a key that is no text")
		}
		if refused, ok := errors.AsType[*cbor.UnacceptableDataItemError](err); ok {
			return notCBOR("it has a " + strings.TrimSuffix(refused.Message, " is not recognized"))
		}
		return notCBOR(diag.Shorten(strings.TrimPrefix(err.Error(), "cbor: ")))
	}
	d.values = d.values[:0]
	return d.add("", item)
}

// add appends the tree of item.
func (d *cborDecoder) add(name string, item cborItem) (problem *fault) {
	index := len(d.values)
	d.values = append(d.values, value{})
	v := value{name: name, pos: d.pos, kind: valueNumber}
	switch item := item.(type) {
	case nil:
		v.kind = valueNull
	case bool:
		v.kind, v.text = valueBool, strconv.FormatBool(item)
	case string:
		v.kind, v.text = valueString, item
	case uint64:
		v.text = strconv.FormatUint(item, 10)
	case int64:
		v.text = strconv.FormatInt(item, 10)
	case float64:
		v.text = strconv.FormatFloat(item, 'e', -1, 64)
	case *big.Int:
		if item.BitLen() > 4*MaxDigits { // too long to be worth converting
			return tooManyDigits
		}
		v.text = item.String()
	case []cborItem:
		v.kind = valueArray
		for i := 0; i < len(item) && problem == nil; i++ {
			problem = d.add("", item[i])
		}
	case map[string]cborItem:
		v.kind, problem = valueObject, d.addMembers(item)
	case []byte:
		return notCBOR("it has a byte string")
	default:
		return notCBOR("it has a tag or a simple value")
	}
	v.size = int32(len(d.values) - index)
	d.values[index] = v
	return problem
}

func (d *cborDecoder) addMembers(object map[string]cborItem) *fault {
	names := make([]string, 0, len(members{}))
	for name := range object {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		if problem := d.add(name, object[name]); problem != nil {
			return problem
		}
	}
	return nil
}

package codec

import (
	"github.com/aicl-go/aicl/ast"
)

// JSON returns t's canonical JSON; see [AppendJSON].
func JSON(t ast.Term) ([]byte, error) { return AppendJSON(nil, t) }

// AppendJSON appends t's canonical JSON, on one line. A reader takes a top-level
// array for a run of terms, so a list is written inside another array.
func AppendJSON(dst []byte, t ast.Term) ([]byte, error) {
	if err := Check(t); err != nil {
		return dst, err
	}
	if _, isList := t.(*ast.List); isList {
		return append(ast.AppendJSON(append(dst, '['), t), ']'), nil
	}
	return ast.AppendJSON(dst, t), nil
}

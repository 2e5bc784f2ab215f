package vocab

import (
	"fmt"
	"path"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
)

// characters returns the text of a string, or of an atom that only one string spells.
func characters(t ast.Term) (string, bool) {
	if date, ok := t.(*ast.Date); ok {
		return date.String(), true
	}
	return ast.AsText(t)
}

func (e *evaluation) textTest(f *ast.Form) Value {
	mark := e.Trace.mark()
	a, b := e.operand(f.Args[0]), e.operand(f.Args[1])
	text, isText := characters(a.term)
	other, isOther := characters(b.term)
	truth := Unknown
	switch {
	case !isText || !isOther || !e.handle(a.term) || !e.handle(b.term):
	case f.Head == "calc:matches":
		truth = e.matches(text, other)
	case path.IsAbs(text) && path.IsAbs(other):
		folder := strings.TrimSuffix(path.Clean(other), "/") + "/"
		truth = truthOf(strings.HasPrefix(path.Clean(text)+"/", folder))
	}
	e.explainPair(mark, a, strings.TrimPrefix(f.Head, calcPrefix), b, truth)
	return truth.value()
}

func (e *evaluation) matches(text, pattern string) Truth {
	const workInStep, compiledInStep = 2048, 16 // instructions times bytes; instructions
	re, err := compileRegexp(pattern)
	if err != nil {
		e.spend(maxRegexpProgram / compiledInStep)
		return Unknown
	}
	if !e.spend(re.size/compiledInStep + int(int64(re.size)*int64(len(text))/workInStep)) {
		return Unknown
	}
	return truthOf(re.MatchString(text))
}

type sizedRegexp struct {
	*regexp.Regexp
	size int // instructions
}

// The regexps that were compiled first are kept, as far as a budget of instructions goes.
var (
	regexps     sync.Map
	regexpsSize atomic.Int64
)

func compileRegexp(pattern string) (*sizedRegexp, error) {
	const mostKept, overhead = 200_000, 50
	if re, ok := regexps.Load(pattern); ok {
		return re.(*sizedRegexp), nil
	}
	if len(pattern) > maxRegexpBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxRegexpBytes)
	}
	pattern = strings.Clone(pattern)
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	re := &sizedRegexp{size: programSize(tree)}
	if re.size > maxRegexpProgram {
		return nil, fmt.Errorf("it has more than %d parts, with its repeats", maxRegexpProgram)
	}
	if re.Regexp, err = regexp.Compile(pattern); err != nil {
		return nil, err
	}
	if regexpsSize.Load() < mostKept {
		regexpsSize.Add(int64(re.size + len(pattern) + overhead))
		regexps.Store(pattern, re)
	}
	return re, nil
}

// programSize tells about how many instructions re compiles to, without compiling it.
func programSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

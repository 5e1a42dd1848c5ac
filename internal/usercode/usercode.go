// Package usercode words the failures of a user's Go code, with their lines.
package usercode

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
)

// Place is a line of Go source. The zero value is for code whose line is not known.
type Place struct {
	file string
	line int
}

// String leaves out the folder, so that a trap's records do not depend on where the program was built.
func (p Place) String() string { return fmt.Sprintf("%s:%d", path.Base(p.file), p.line) }

// Of returns where a function starts. A method value has no line of its own, so it gets that of the call
// to Of's caller.
func Of(function any) Place {
	var p Place
	if f := runtime.FuncForPC(reflect.ValueOf(function).Pointer()); f != nil {
		p.file, p.line = f.FileLine(f.Entry())
	}
	if !strings.HasSuffix(p.file, ".go") {
		_, p.file, p.line, _ = runtime.Caller(2)
	}
	return p
}

// Failed gives the place to an error that the function there returned.
func (p Place) Failed(err error) error { return fmt.Errorf("%s: %w", p, err) }

// Catch, when deferred, turns a panic of the function at p into an error with the line that panicked.
func (p Place) Catch(err *error) {
	value := recover()
	if value == nil {
		return
	}
	cause, isError := value.(error)
	if !isError {
		cause = fmt.Errorf("%v", value)
	}
	if innermost, own := p.panicked(); innermost == own || own == (Place{}) {
		*err = fmt.Errorf("%s: panic: %w", innermost, cause)
	} else {
		*err = fmt.Errorf("%s: panic in %s: %w", own, innermost, cause)
	}
}

// panicked returns the line that is panicking, and the nearest to it in p's file.
func (p Place) panicked() (innermost, own Place) {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		at := Place{frame.File, frame.Line}
		if innermost.file == "" && !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			innermost = at
		}
		if at.file == p.file {
			return innermost, at
		}
	}
	return innermost, p
}

// Call runs the function at p, and gives its error or its panic a line.
func (p Place) Call(call func() error) (err error) {
	defer p.Catch(&err)
	if err := call(); err != nil {
		return p.Failed(err)
	}
	return nil
}

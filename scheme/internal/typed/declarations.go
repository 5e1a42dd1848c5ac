// Package typed holds what the formats share whose files have types of their own: declarations that
// convert those types, and the parting of good records from bad.
package typed

import (
	"fmt"

	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Validate reports declarations that are wrong whatever the data.
func Validate(declarations []tuple.Declaration) error {
	for _, d := range declarations {
		if d.Path != "" {
			return fmt.Errorf("field %q: path is only for JSON Lines: reach into a nested value with set, as in x.a.b", d.Name)
		}
	}
	return textio.ValidateDeclarations(declarations, text.Marks{})
}

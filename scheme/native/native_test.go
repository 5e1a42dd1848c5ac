package native

import (
	"testing"

	"github.com/weir/weir/scheme/schemetest"
)

func TestConformance(t *testing.T) { schemetest.Run(t, schemetest.Subject{Scheme: Scheme()}) }

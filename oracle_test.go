package weir_test

import (
	"testing"

	"github.com/weir/weir/internal/oracle"
)

func TestRandomFlowsAgreeWithTheOracle(t *testing.T) {
	oracle.Checker{Cases: 300}.Test(t)
}

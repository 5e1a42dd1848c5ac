package cassandra

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheOrderOfFailover(t *testing.T) {
	for elsewhere, want := range map[bool][]string{false: {"b", "a", "first", "b"}, true: {"b", "a", "b", "a"}} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := newCluster(&Table{}, []node{{Name: "first", Elsewhere: elsewhere}, {Name: "a"}, {Name: "b"}, {Name: "no replica"}})
			var tried []string
			for range want {
				l := c.choose([]int{2, 1})
				l.shun(time.Minute)
				tried = append(tried, l.Name)
				time.Sleep(time.Second)
			}
			if time.Sleep(time.Minute); !slices.Equal(tried, want) || c.choose([]int{2, 1}).Name != "b" {
				t.Errorf("tried %q, want %q and later b again", tried, want)
			}
		})
	}
}

package tap

import "time"

// WhileAwaitingTruncation makes a run call do where it would wait for a rotation to go on.
func WhileAwaitingTruncation(do func()) (restore func()) {
	after = func(time.Duration) <-chan time.Time {
		do()
		return time.After(0)
	}
	return func() { after = time.After }
}

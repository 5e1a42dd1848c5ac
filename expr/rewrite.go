package expr

// Rename returns e with each field's name replaced.
func (e *Expr) Rename(rename func(field string) string) *Expr {
	if e.form == formField {
		return Field(rename(e.name))
	}
	renamed := *e
	renamed.args = nil
	for _, arg := range e.args {
		renamed.args = append(renamed.args, arg.Rename(rename))
	}
	return &renamed
}

// All joins conditions with &&, leaving out repeats. It is nil if there are none.
func All(conditions []*Expr) *Expr {
	var all *Expr
	seen := map[string]bool{}
	for _, condition := range conditions {
		text := condition.String()
		switch {
		case all == nil:
			all = condition
		case !seen[text]:
			all = And(all, condition)
		}
		seen[text] = true
	}
	return all
}

// AsEquality returns the names of two fields, if e is nothing but a == b.
func (e *Expr) AsEquality() (a, b string, ok bool) {
	if !e.is("==") || e.args[0].form != formField || e.args[1].form != formField {
		return "", "", false
	}
	return e.args[0].name, e.args[1].name, true
}

package commit

// Own returns the path of something else that weir keeps for the place. The ending is no longer than a manifest's.
func (p Place) Own(ending string) string { return p.own(ending) }

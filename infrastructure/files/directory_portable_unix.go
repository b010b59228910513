//go:build unix && (!linux || portable)

package files

// stat looks at an entry without following it.
func (d directory) stat(name entryName, into *node) error {
	return statAt(int(d.listing.Fd()), name.String(), into)
}

// identify is stat with everything that tells one file from another.
func (d directory) identify(name entryName, into *node) error { return d.stat(name, into) }

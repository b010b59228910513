package procfs

import (
	"bytes"
	"math"
	"strconv"

	"oslens.invalid/oslens.git/core/host"
)

// readUser takes the effective user from the owner of the process's directory,
// which costs a fifth of what reading status does.
func (r *pidReader) readUser(dir string, p *host.Process) {
	uid, _, ok := r.tree.ownerAndSize(dir)
	if !ok {
		_, ids := nextField(firstValue(r.file(dir, "status"), ':', "Uid"))
		effective, _ := nextField(ids)
		if uid, ok = parseUID(effective); !ok {
			return
		}
	}
	p.UID = new(uid)
	if p.User = r.users()[uid]; p.User == "" {
		p.User = strconv.FormatUint(uint64(uid), 10)
	}
}

// userNames reads the accounts of the system whose tree this is, else the server's
// own. Package os/user knows only the latter, and reads the file for every name.
func (s *source) userNames() map[uint32]string {
	data, err := readFile(s.rootFile("/etc/passwd"))
	if err != nil {
		data, _ = readFile("/etc/passwd")
	}
	return parsePasswd(data)
}

func parsePasswd(data []byte) map[uint32]string {
	names := map[uint32]string{}
	for name, rest := range keyValues(data, ':') {
		_, rest, _ = bytes.Cut(rest, []byte(":"))
		digits, _, _ := bytes.Cut(rest, []byte(":"))
		if uid, ok := parseUID(digits); ok && names[uid] == "" && !bytes.HasPrefix(name, []byte("#")) {
			names[uid] = string(name)
		}
	}
	if names[0] == "" { // an image may have no accounts at all
		names[0] = "root"
	}
	return names
}

func parseUID(digits []byte) (uint32, bool) {
	n, ok := parseUint(digits)
	return uint32(n), ok && n <= math.MaxUint32
}

package procfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"syscall"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/addressspace"
)

func (s *source) Mappings(ctx context.Context, pid int) (host.Mappings, error) {
	return s.mappingReads.Do(ctx, pid, func() (host.Mappings, error) { return s.readMappings(ctx, pid) })
}

func (s *source) readMappings(ctx context.Context, pid int) (host.Mappings, error) {
	tree, err := s.openPIDTree()
	if err != nil {
		return host.Mappings{}, err
	}
	defer tree.dir.Close()
	home := tree.home(pid)
	var (
		rollup host.Mappings
		both   sync.WaitGroup
	)
	// smaps rounds each mapping's PSS down to a kilobyte; the rollup rounds once.
	both.Go(func() { rollup, _ = tree.readSmaps(ctx, home+"/smaps_rollup") })
	mappings, err := tree.readSmaps(ctx, home+"/smaps")
	both.Wait()
	if rollup.PSSBytes != nil && (err == nil || isGone(err)) {
		mappings.PSSBytes, mappings.USSBytes, mappings.SwapBytes = rollup.PSSBytes, rollup.USSBytes, rollup.SwapBytes
		return mappings, nil
	}
	if errors.Is(err, syscall.ESRCH) && tree.exists(pid) { // it has no address space
		return mappings, nil
	}
	if err != nil {
		return mappings, s.missingFileError(tree, pid, "smaps", err)
	}
	return mappings, nil
}

// readSmaps streams the file, which has a kilobyte for each mapping. The
// libraries either give no figures by mapping or hold the whole file as strings.
func (t pidTree) readSmaps(ctx context.Context, name string) (host.Mappings, error) {
	none := host.Mappings{Source: sourceName}
	file, err := t.open(name)
	if err != nil {
		return none, err
	}
	defer file.Close()
	parser := newSmapsParser()
	var unparsed []byte
	for ctx.Err() == nil {
		unparsed = slices.Grow(unparsed, 16<<10)
		n, err := file.Read(unparsed[len(unparsed):cap(unparsed)])
		if errors.Is(err, io.EOF) {
			parser.parse(append(unparsed, '\n'))
			return parser.mappings(), nil
		}
		if err != nil {
			return none, err
		}
		unparsed = append(unparsed[:0], parser.parse(unparsed[:len(unparsed)+n])...)
	}
	return none, ctx.Err()
}

type smapsParser struct {
	groups  addressspace.Groups
	current *addressspace.Usage
	// Old kernels and some sandboxes leave these figures out.
	hasPSS, hasPrivate, hasShared, hasSwap bool
}

func newSmapsParser() *smapsParser {
	return &smapsParser{groups: addressspace.Groups{}, current: &addressspace.Usage{}}
}

// parse takes the whole lines of data, and returns what is left.
func (p *smapsParser) parse(data []byte) []byte {
	for {
		end := bytes.IndexByte(data, '\n')
		if end < 0 {
			return data
		}
		line := data[:end]
		data = data[end+1:]
		if end == 0 {
			continue
		}
		// The first byte spares most lines a second look: keys are capitalised, addresses are not.
		switch first := line[0]; {
		case first == 'S' || first == 'P' || first == 'R':
			p.addFigure(line)
		case first >= '0' && first <= '9' || first >= 'a' && first <= 'f':
			p.current = p.groups.Of(mappedPath(line))
		}
	}
}

func (p *smapsParser) addFigure(line []byte) {
	colon := bytes.IndexByte(line, ':')
	var sum *uint64
	switch string(line[:max(colon, 0)]) {
	case "Size":
		sum = &p.current.Size
	case "Rss":
		sum = &p.current.RSS
	case "Pss":
		sum, p.hasPSS = &p.current.PSS, true
	case "Private_Clean", "Private_Dirty":
		sum, p.hasPrivate = &p.current.Private, true
	case "Shared_Clean", "Shared_Dirty":
		sum, p.hasShared = &p.current.Shared, true
	case "Swap":
		sum, p.hasSwap = &p.current.Swap, true
	default:
		return
	}
	if !bytes.HasSuffix(line, []byte(" 0 kB")) {
		size, _ := parseKilobytes(line[colon+1:])
		*sum += size
	}
}

func (p *smapsParser) mappings() host.Mappings {
	m := p.groups.Mappings(sourceName)
	forgetUnless(p.hasPSS, &m.PSSBytes)
	forgetUnless(p.hasPrivate, &m.USSBytes)
	forgetUnless(p.hasSwap, &m.SwapBytes)
	for i := range m.Groups {
		forgetUnless(p.hasPrivate, &m.Groups[i].PrivateBytes)
		forgetUnless(p.hasShared, &m.Groups[i].SharedBytes)
	}
	return m
}

func forgetUnless(given bool, figure **uint64) {
	if !given {
		*figure = nil
	}
}

// mappedPath skips the address, permissions, offset, device and inode.
func mappedPath(header []byte) []byte {
	for range 5 {
		_, header = nextField(header)
	}
	path := bytes.TrimLeft(header, " ")
	if escaped := []byte(`\012`); bytes.Contains(path, escaped) {
		return bytes.ReplaceAll(path, escaped, []byte("\n"))
	}
	return path
}

package terminal

import "oslens.invalid/oslens.git/adapters/internal/report"

func drawMemoryUse(s *screen, result report.Value) report.Value {
	s.gap()
	s.usage("memory", result.Get("memory", "used_bytes"), result.Get("memory", "total_bytes"))
	s.usage("swap", result.Get("swap", "used_bytes"), result.Get("swap", "total_bytes"))
	s.usage("cgroup", result.Get("cgroup", "working_set_bytes"), result.Get("cgroup", "limit_bytes"))
	return s.leaveOut(withoutNull(result, "cgroup"), "proc_meminfo")
}

func (s *screen) usage(label string, used, total report.Value) {
	if !used.Known() || total.Float() == 0 {
		return
	}
	const labelWidth, figuresWidth = 8, 30
	fraction := used.Float() / total.Float()
	s.line(
		span{text: indent + alignLeft(label, labelWidth)},
		span{gauge(fraction, max(s.pageWidth()-len(indent)-labelWidth-figuresWidth, 1)), cyan},
		span{text: alignRight(report.Percent(100*fraction), 7) + indent + used.Words() + " of " + total.Words()},
	)
}

func drawMappings(_ *screen, result report.Value) report.Value {
	return replaceRows(result, withBars(result.Get("mappings"), "rss_bytes"))
}

func drawFileSystems(s *screen, result report.Value) report.Value {
	if len(result.Get("partitions").Items) == 0 {
		return result
	}
	s.footnotes = append(s.footnotes, "--json also has each one's device, inode counts and other mount points.")
	return result.With(result.Get("partitions").Map(func(row report.Value) report.Value {
		kind, percent := row.Get("filesystem_type").Text, row.Get("percent")
		if row.Get("read_only").True() {
			kind += " (ro)"
		}
		fill := report.Value{}
		if percent.Known() {
			fill = textField("", gauge(percent.Float()/100, gaugeWidth))
		}
		inodes := row.Get("inodes", "percent")
		percent.Key, inodes.Key = "used_percent", "inodes_percent"
		return report.Value{Kind: report.Object, Items: []report.Value{
			row.Get("mountpoint"), textField("type", kind), fill, percent, row.Get("free_bytes"), row.Get("total_bytes"), inodes,
		}}
	}))
}

func drawDistribution(_ *screen, result report.Value) report.Value {
	directoryFigure, fileFigure := "size_bytes", "size_bytes"
	switch result.Get("rank_by").Text {
	case "disk":
		directoryFigure, fileFigure = "disk_bytes", "disk_bytes"
	case "files":
		directoryFigure = "file_count"
	}
	result = withoutNull(result, "other_extensions")
	result = replaceRows(result, withBars(result.Get("largest_directories"), directoryFigure))
	return replaceRows(result, withBars(result.Get("largest_files"), fileFigure))
}

// replaceRows puts a changed list back, if the result had it.
func replaceRows(result, rows report.Value) report.Value {
	if rows.Kind != report.List {
		return result
	}
	return result.With(rows)
}

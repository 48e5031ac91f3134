package simpleyaml

import "strings"

// cutFlow splits a line after a value written with brackets and commas.
func cutFlow(line string, depth int) (value any, after string, simple bool) {
	switch {
	case line == "" || depth > maxDepth:
		return nil, "", false
	case isQuote(line[0]):
		return cutQuoted(line)
	case line[0] == '[':
		items := []any{}
		after, simple = eachEntry(line, "]", func(entry string) (string, bool) {
			item, after, simple := cutFlow(entry, depth+1)
			items = append(items, item)
			return after, simple
		})
		return items, after, simple
	case line[0] == '{':
		fields := map[string]any{}
		after, simple = eachEntry(line, "}", func(entry string) (string, bool) { return cutFlowField(fields, entry, depth+1) })
		return fields, after, simple
	}
	end := strings.IndexAny(line, ",[]{}:?#")
	if end < 0 || !startsPlain(line) {
		return nil, "", false
	}
	value, simple = resolve(strings.TrimRight(line[:end], " "))
	return value, line[end:], simple
}

func cutFlowField(fields map[string]any, entry string, depth int) (after string, simple bool) {
	name, after, simple := cutFlow(entry, depth)
	key, isString := name.(string)
	if !simple || !isString || len(entry)-len(after) > maxKeyBytes || !strings.HasPrefix(after, ": ") {
		return "", false
	}
	value, after, simple := cutFlow(skipSpaces(after[1:]), depth)
	return after, simple && addField(fields, key, value)
}

// eachEntry has cut take each entry between a line's opening bracket and closer.
func eachEntry(line, closer string, cut func(entry string) (after string, simple bool)) (after string, simple bool) {
	if after, isEmpty := strings.CutPrefix(skipSpaces(line[1:]), closer); isEmpty {
		return after, true
	}
	for {
		if line, simple = cut(skipSpaces(line[1:])); !simple {
			return "", false
		}
		if line = skipSpaces(line); !strings.HasPrefix(line, ",") {
			return strings.CutPrefix(line, closer)
		}
	}
}

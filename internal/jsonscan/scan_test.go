package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// randomValue draws on few words, so that many values differ only in their order or their nesting.
func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth > 0 && kind == 0:
		list := []any{}
		for range r.IntN(4) {
			list = append(list, randomValue(r, depth-1))
		}
		return list
	case depth > 0 && kind < 3:
		object := map[string]any{}
		for range r.IntN(4) {
			object[[]string{"a", "b", "", `\"`}[r.IntN(4)]] = randomValue(r, depth-1)
		}
		return object
	}
	leaves := []any{nil, true, 1, -1.5, "1", "a", "b", "", `\`, `\\"`, "}]\n<é"}
	return leaves[r.IntN(len(leaves))]
}

// spell writes a value with its keys in a random order, and random white space.
func spell(r *rand.Rand, value any) string {
	space := func() string { return []string{"", "", " ", "\r\n\t"}[r.IntN(4)] }
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			parts = append(parts, spell(r, element))
		}
		return space() + "[" + strings.Join(parts, ",") + space() + "]" + space()
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, spell(r, key)+":"+spell(r, value[key]))
		}
		r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return space() + "{" + strings.Join(parts, ",") + space() + "}" + space()
	}
	return space() + canonical(value) + space()
}

func canonical(value any) string {
	text, _ := json.Marshal(value) // it is made of JSON's own types
	return string(text)
}

func TestDigestsAreEqualExactlyWhenDocumentsAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	meanings := map[uint64]string{}
	for range 30_000 {
		value := randomValue(r, 3)
		meaning, digest := canonical(value), Digest([]byte(spell(r, value)))
		if digest != Digest([]byte(meaning)) {
			t.Fatalf("%s has two digests", meaning)
		}
		if other, seen := meanings[digest]; seen && other != meaning {
			t.Fatalf("%s and %s have one digest", meaning, other)
		}
		meanings[digest] = meaning
	}
}

func TestNearTwinsDiffer(t *testing.T) {
	script := strings.Repeat(`echo \"x\"\n`, 3000)
	for _, pair := range [][2]string{
		{`{"a":1,"b":2}`, `{"a":2,"b":1}`}, {`{"a":"b"}`, `{"b":"a"}`}, {`[1,2]`, `[2,1]`}, {`[]`, `{}`}, {`[1,1]`, `[]`},
		{`{"a":{"b":1},"c":{}}`, `{"a":{},"c":{"b":1}}`}, {`[[1],2]`, `[[1,2]]`}, {`{"a":1,"a":2}`, `{"a":2,"a":1}`},
		{`"a b"`, `"ab"`}, {`{} x`, `{}`}, {`"` + script + `a` + script + `"`, `"` + script + `b` + script + `"`},
	} {
		if Digest([]byte(pair[0])) == Digest([]byte(pair[1])) {
			t.Errorf("%.40s and %.40s have one digest", pair[0], pair[1])
		}
	}
}

// checkSplit holds Split to encoding/json, with a buffer so small that every token is cut in two somewhere.
func checkSplit(t *testing.T, page []byte, bufferSize int) {
	t.Helper()
	var items []json.RawMessage
	valid := true
	rest, err := split(iotest.DataErrReader(bytes.NewReader(page)), make([]byte, 0, bufferSize), "a", func(item []byte, digest uint64) {
		if digest != Digest(item) {
			t.Fatalf("%s has another digest in %s", item, page)
		}
		items, valid = append(items, slices.Clone(item)), valid && json.Valid(item)
	})
	var want, others map[string]json.RawMessage
	var wantItems []json.RawMessage
	valid = valid && err == nil && json.Unmarshal(rest, &others) == nil
	if valid && !json.Valid(page) {
		t.Fatalf("%q is taken for JSON", page)
	}
	if json.Unmarshal(page, &want) != nil || repeatsListKey(page) {
		return
	}
	wantValid := want != nil && (want["a"] == nil || json.Unmarshal(want["a"], &wantItems) == nil)
	delete(want, "a")
	delete(others, "a")
	if valid != wantValid || valid && (canonical(append(items, nil)) != canonical(append(wantItems, nil)) || !reflect.DeepEqual(others, want)) {
		t.Fatalf("%q gives %s and %s: %v", page, items, rest, err)
	}
}

// repeatsListKey reports a page of which encoding/json would see only the last list.
func repeatsListKey(page []byte) bool {
	decoder, count := json.NewDecoder(bytes.NewReader(page)), 0
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return false
	}
	for decoder.More() {
		if key, _ := decoder.Token(); key == "a" {
			count++
		}
		_ = decoder.Decode(new(json.RawMessage)) // the page is valid
	}
	return count > 1
}

func checkOmit(t *testing.T, document []byte) {
	t.Helper()
	trimmed, err := Omit(document, "a", "b")
	if valid := err == nil && json.Valid(trimmed); valid != json.Valid(document) {
		t.Fatalf("%q gives %q: %v", document, trimmed, err)
	}
	var got, want any
	if json.Unmarshal(document, &want) == nil && (json.Unmarshal(trimmed, &got) != nil || !reflect.DeepEqual(got, omitted(want, "a", "b"))) {
		t.Fatalf("%q gives %q", document, trimmed)
	}
}

func omitted(value any, path ...string) any {
	if len(path) == 0 {
		return nil
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = omitted(value[i], path...)
		}
	case map[string]any:
		if inner, has := value[path[0]]; has {
			value[path[0]] = omitted(inner, path[1:]...)
		}
	}
	return value
}

func TestSoundAndDamagedPagesReadAsEncodingJSONReadsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	const damage = "{}[]\",:\\ \n0-eunx"
	for range 3000 {
		page := []byte(spell(r, map[string]any{"a": []any{randomValue(r, 2), randomValue(r, 3)}, "b": randomValue(r, 1)}))
		at, c := r.IntN(len(page)), []byte{damage[r.IntN(len(damage))]}
		for _, text := range [][]byte{
			page, page[:at], slices.Concat(page, c), slices.Concat(page[:at], page[at+1:]),
			slices.Concat(page[:at], c, page[at:]), slices.Concat(page[:at], c, page[at+1:]),
		} {
			checkSplit(t, text, 1+r.IntN(40))
			checkOmit(t, text)
		}
	}
}

func FuzzPage(f *testing.F) {
	for _, page := range []string{
		``, `null`, `{}`, `{"a":null}`, `{"a":{}}`, `{"\u0061":[1]}`, `{"a":[1,]}`, `{"a":[01]}`, `{}{}`,
		`{"a":[{"b":"\u00e9\\"},1e3],"next":"x"}`, `{"a":{"b":"\u12"}}`, `{"a":{"b":1"x"}}`,
	} {
		f.Add([]byte(page), uint8(3))
	}
	f.Fuzz(func(t *testing.T, page []byte, size uint8) {
		checkSplit(t, page, 1+int(size))
		checkOmit(t, page)
	})
}

func TestEndlessNestingIsAnError(t *testing.T) {
	page := `{"a":` + strings.Repeat("[", 1<<20)
	_, errSplit := Split(strings.NewReader(page), "a", func([]byte, uint64) {})
	_, errOmit := Omit([]byte(page), "a", "b")
	if !errors.Is(errSplit, errMalformed) || !errors.Is(errOmit, errMalformed) {
		t.Errorf("%v, %v", errSplit, errOmit)
	}
}

func TestAReaderThatFailsAfterAWholePageIsAnError(t *testing.T) {
	_, err := Split(io.MultiReader(strings.NewReader(`{"a":[]}`), iotest.ErrReader(io.ErrUnexpectedEOF)), "a", nil)
	if _, ok := errors.AsType[ReadError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestSplitFollowsAPath(t *testing.T) {
	const page = `{"items": {"a": {"vms": [1, {"vms": [2]}], "warning": {}}, "b": {"vms": null}, "c": {}, "d": {"vms": [3]}}, "next": "t"}`
	for size := 2; size < len(page); size++ {
		var items []string
		rest, err := split(strings.NewReader(page), make([]byte, 0, size), "items/*/vms", func(item []byte, _ uint64) { items = append(items, string(item)) })
		want := `{"items": {"a": {"warning": {}}, "b": {"vms": null}, "c": {}, "d": {}}, "next": "t"}`
		if err != nil || strings.Join(items, " ") != `1 {"vms": [2]} 3` || Digest(rest) != Digest([]byte(want)) {
			t.Fatalf("with a buffer of %d it gives %q and %s: %v", size, items, rest, err)
		}
	}
}

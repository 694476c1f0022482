package jsonscan

// Omit returns a copy of a document with null for each value at the path of keys, on which an array stands for each of
// its elements. It checks what it leaves out, so the copy is valid JSON only if the document is.
func Omit(document []byte, path ...string) ([]byte, error) {
	o := omitter{scanner: scanner{data: document, whole: true}}
	if err := o.walk(path); err != nil {
		return nil, err
	}
	return append(o.kept, document[o.copied:]...), nil
}

type omitter struct {
	scanner
	kept   []byte
	copied int // how much of the document kept stands for
}

func (o *omitter) walk(path []string) error {
	c, err := o.peek()
	switch {
	case err != nil:
	case len(path) == 0:
		o.kept = append(append(o.kept, o.data[o.copied:o.at]...), "null"...)
		o.checkStrings = true
		_, err = o.value()
		o.checkStrings, o.copied = false, o.at
	case c == '{':
		err = o.each('}', func() error { return o.walkMember(path) })
	case c == '[':
		err = o.each(']', func() error { return o.walk(path) })
	default:
		_, err = o.value()
	}
	return err
}

func (o *omitter) walkMember(path []string) error {
	key, err := o.key()
	if err != nil {
		return err
	}
	if isKey(key, path[0]) {
		return o.walk(path[1:])
	}
	_, err = o.value()
	return err
}

func (o *omitter) each(closing byte, walkOne func() error) error {
	if o.depth == maxDepth {
		return errMalformed
	}
	o.at++
	o.depth++
	more, err := o.more(true, closing)
	for ; more && err == nil; more, err = o.more(false, closing) {
		if err := walkOne(); err != nil {
			return err
		}
	}
	o.depth--
	return err
}

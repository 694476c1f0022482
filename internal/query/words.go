package query

import "iter"

// Words yields each word of the search, in lower case, with a filter that asks for that word alone.
func (f Filter) Words() iter.Seq2[string, Filter] {
	return func(yield func(string, Filter) bool) {
		for i, term := range f.terms {
			if !yield(term.text, Filter{terms: f.terms[i : i+1]}) {
				return
			}
		}
	}
}

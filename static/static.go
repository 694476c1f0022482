// Package static holds the files that a browser needs, inside the binary.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"sync"
)

//go:embed css *.js icon.svg vendor
var files embed.FS

// File returns what is served under /static/. The style sheets are joined, in order of name, into app.css.
func File(name string) ([]byte, error) {
	if name != "app.css" {
		return files.ReadFile(name)
	}
	sheets, err := fs.Glob(files, "css/*.css")
	var joined []byte
	for _, sheet := range sheets {
		text, _ := files.ReadFile(sheet) // Glob has just listed it
		joined = append(joined, text...)
	}
	return joined, err
}

// Version changes with any of the files, so that they can be cached for good.
var Version = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := files.ReadFile(name) // a directory adds nothing
		hash.Write(text)
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func URL(name string) string { return "/static/" + name + "?v=" + Version() }

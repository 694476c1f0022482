// Package e2e tests the whole product through its real parts: HTTP, a SQLite file, the binary and Chromium.
package e2e

package remote

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// parseServer takes an address as people paste it, and keeps only its scheme and host.
// The rest may hold a token, as a sign-in link does, so no error repeats it.
func parseServer(typed string) (server *url.URL, token string, err error) {
	typed = strings.Trim(typed, " \t\r\n\"'<>")
	if typed == "" {
		return nil, "", errors.New("No server is given. Pass --server https://tpu.example.com, or set TPUBOARD_SERVER.")
	}
	if scheme, _, found := strings.Cut(typed, "://"); !found || strings.ContainsAny(scheme, "/?") {
		typed = "//" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" || address.Scheme != "" && address.Scheme != "http" && address.Scheme != "https" {
		return nil, "", errors.New("--server or TPUBOARD_SERVER is not a web address. Give the one that you open in a browser, such as https://tpu.example.com.")
	}
	server = &url.URL{Scheme: address.Scheme, Host: strings.ToLower(address.Host)}
	if server.Scheme == "" {
		switch port := server.Port(); {
		case port == "443":
			server.Scheme = "https"
		case port == "80", isLoopback(server.Hostname()):
			server.Scheme = "http"
		case port == "":
			server.Scheme = "https"
		default: // a guess could send the token unencrypted
			return nil, "", fmt.Errorf("Say which is meant: --server http://%[1]s or --server https://%[1]s.", server.Host)
		}
	}
	if address.Path == "/login" {
		token = address.Query().Get("token")
	}
	return server, token, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func parseToken(typed string) (string, error) {
	words := strings.Fields(typed)
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		return words[1], nil
	}
	token := strings.TrimSpace(typed)
	if plain(token) != token {
		return "", errors.New("--token or TPUBOARD_TOKEN has a line break or a control character in it. Copy the token again.")
	}
	return token, nil
}

package config

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"tpuboard/internal/access"
)

var (
	memberPrefix   = regexp.MustCompile(`^(?:user|serviceaccount|mailto):\s*`)
	addressPattern = regexp.MustCompile(`^[^@\s,;:<>]+@[^@\s,;:<>]+$`)
)

// creatorPattern reads an address, also as IAM writes it, a pattern of addresses, a domain, or a federated principal.
func creatorPattern(typed string) (string, error) {
	pattern := strings.TrimSpace(typed)
	federated := strings.HasPrefix(pattern, "principal://") // whose case matters
	if !federated {
		pattern = memberPrefix.ReplaceAllString(access.FoldAddress(pattern), "")
	}
	if domain := domainPattern.FindStringSubmatch(pattern); domain != nil {
		pattern = "*@" + domain[1]
	}
	if _, err := path.Match(pattern, ""); err != nil || typed != "" && !federated && !addressPattern.MatchString(pattern) {
		return "", fmt.Errorf("the creator %q is not one address, or a pattern such as ci-*@my-lab.iam.gserviceaccount.com", typed)
	}
	return pattern, nil
}

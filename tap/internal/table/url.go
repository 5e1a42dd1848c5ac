// Package table has what the taps of databases have in common.
package table

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Form describes the URLs of one database.
type Form struct {
	Scheme string
	// Port is that of a host without one.
	Port int
	// Path shows what follows the hosts, as in KEYSPACE/TABLE.
	Path string
	// Secrets says where credentials go instead.
	Secrets string
}

// Address is a table's URL.
type Address struct {
	// Hosts have their ports.
	Hosts []string
	Path  []string
}

var (
	hostForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::(\d+))?$`) })
	nameForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:-]*$`) })
)

// Parse reads a URL. Its error quotes none of it, as a URL that is wrong may hold anything.
func (f Form) Parse(url string) (Address, error) {
	if strings.ContainsAny(url, "@?;") {
		return Address{}, fmt.Errorf("a table's URL takes no user, password or query: %s", f.Secrets)
	}
	scheme, rest, _ := strings.Cut(url, "://")
	parts := strings.Split(rest, "/")
	a := Address{Path: parts[1:]}
	valid := strings.EqualFold(scheme, f.Scheme) && len(a.Path) == strings.Count(f.Path, "/")+1 &&
		!slices.ContainsFunc(a.Path, func(name string) bool { return !nameForm().MatchString(name) })
	for host := range strings.SplitSeq(strings.ToLower(parts[0]), ",") {
		match := hostForm().FindStringSubmatch(host)
		if valid = valid && match != nil; valid {
			port, err := strconv.ParseUint(cmp.Or(match[3], strconv.Itoa(f.Port)), 10, 16)
			a.Hosts, valid = append(a.Hosts, net.JoinHostPort(match[1]+match[2], strconv.FormatUint(port, 10))), err == nil && port > 0
		}
	}
	if !valid {
		return Address{}, fmt.Errorf("a table's URL must be %s://HOST:PORT/%s, where the port is optional and commas may part several hosts", f.Scheme, f.Path)
	}
	return a, nil
}

// Show spells a URL in one way, by which a cascade knows one table in two flows.
func (f Form) Show(url string) string {
	a, err := f.Parse(url)
	if err != nil {
		return f.Scheme + "://..."
	}
	return f.Scheme + "://" + strings.Join(slices.Sorted(slices.Values(a.Hosts)), ",") + "/" + strings.Join(a.Path, "/")
}

package table

import (
	"context"
	"net"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// HostNames returns each IP address with its name, if that is soon found, as Spark and Tez know machines by name.
func HostNames(ctx context.Context, addresses []string) [][]string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var lookups errgroup.Group
	lookups.SetLimit(32)
	all := make([][]string, len(addresses))
	for i, address := range addresses {
		all[i] = []string{address}
		// Only the first of the loopback addresses has a name, and asking for the others would reach a name server.
		if ip := net.ParseIP(address); ip.IsLoopback() && address != "127.0.0.1" {
			continue
		}
		lookups.Go(func() error {
			if names, _ := net.DefaultResolver.LookupAddr(ctx, address); len(names) > 0 {
				all[i] = append(all[i], strings.TrimSuffix(names[0], "."))
			}
			return nil
		})
	}
	_ = lookups.Wait()
	return all
}

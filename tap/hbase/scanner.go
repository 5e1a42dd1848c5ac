package hbase

import (
	"context"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/tap/hbase/internal/rpc"
)

const (
	largestPage = 5000
	pageBytes   = 2 << 20
)

// scanner reads whole rows of one region. After an error it is of no more use, as the server's may have moved on.
type scanner struct {
	client *rpc.Client
	region region
	scan   *pb.Scan
	// id is set while the server has the scanner open.
	id *uint64
}

// next may give no rows although there are more, if the server has spent long on rows that it leaves out.
func (s *scanner) next(ctx context.Context, most int) (rows [][]rpc.Cell, more bool, err error) {
	request := &pb.ScanRequest{ScannerId: s.id, NumberOfRows: new(uint32(most)), ClientHandlesHeartbeats: new(true)}
	if s.id == nil {
		request.Region, request.Scan = s.region.specifier(), s.scan
	}
	var response pb.ScanResponse
	block, err := s.client.Call(ctx, s.region.server(), "Scan", request, &response)
	if err != nil {
		return nil, false, err
	}
	// A server closes a scanner that has reached its end.
	more = response.GetMoreResultsInRegion() && (response.MoreResults == nil || *response.MoreResults)
	if s.id = nil; more {
		s.id = new(response.GetScannerId())
	}
	rows, err = rpc.Rows(&response, block)
	return rows, more, err
}

// close spares the server waiting for the scanner's lease to end.
func (s *scanner) close(ctx context.Context) {
	if s == nil || s.id == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	request := &pb.ScanRequest{ScannerId: s.id, NumberOfRows: new(uint32(0)), CloseScanner: new(true)}
	_, _ = s.client.Call(ctx, s.region.server(), "Scan", request, &pb.ScanResponse{})
}

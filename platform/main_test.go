package platform_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/enginetest"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
)

// TestMain makes this binary its own worker.
func TestMain(m *testing.M) {
	weir.ServeIfWorker()
	if described := os.Getenv(doomedVariable); described != "" {
		driveUntilKilled(described)
	}
	m.Run()
	for _, s := range opened {
		if err := s.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

// clusters are the real ones that dev/with has started. Without any, they are two kinds of plan on worker processes.
var clusters = sync.OnceValue(func() (all []platform.Connector) {
	for variable, connector := range map[string]platform.Connector{
		"WEIR_TEST_SPARK": spark.Connector(), "WEIR_TEST_HADOOP": hadoop.Connector(), "WEIR_TEST_TEZ": tez.Connector(),
	} {
		if os.Getenv(variable) != "" {
			all = append(all, connector)
		}
	}
	if isReal = len(all) > 0; isReal {
		return all
	}
	return []platform.Connector{onProcesses(hadoop.Connector()), onProcesses(spark.Connector())}
})

var isReal bool

func onProcesses(connector platform.Connector) platform.Connector {
	connector.Cluster = enginetest.Processes
	return connector
}

func onEachCluster(t *testing.T, test func(t *testing.T, connector platform.Connector)) {
	for _, connector := range clusters() {
		t.Run(connector.Name, func(t *testing.T) { test(t, connector) })
	}
}

var (
	opening sync.Mutex
	opened  = map[string]engine.Session{}
)

// inOneSession saves starting an application for each flow. The flows must need no credentials.
func inOneSession(connector platform.Connector) platform.Connector {
	open := connector.Cluster
	connector.Cluster = func(ctx context.Context, settings engine.Settings) (engine.Session, error) {
		opening.Lock()
		defer opening.Unlock()
		if opened[connector.Name] == nil {
			session, err := open(ctx, engine.Settings{Name: "weir tests", Worker: settings.Worker})
			if err != nil {
				return nil, err
			}
			opened[connector.Name] = session
		}
		return keptOpen{opened[connector.Name]}, nil
	}
	return connector
}

type keptOpen struct{ engine.Session }

func (keptOpen) Close() error { return nil }

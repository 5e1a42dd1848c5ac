package weir.bridge.yarn;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The way to YARN. */
public final class ResourceManager {
  private ResourceManager() {}

  public static YarnClient connect(Configuration configuration) {
    YarnClient client = YarnClient.createYarnClient();
    client.init(configuration);
    client.start();
    return client;
  }

  /** Returns the nodes that run. If YARN does not answer, it fails within seconds, where a client would try for 15 minutes. */
  public static List<NodeReport> nodes(Configuration configuration) throws IOException {
    Configuration impatient = new YarnConfiguration(configuration);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 2000);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 1000);
    impatient.setInt(YarnConfiguration.CLIENT_FAILOVER_MAX_ATTEMPTS, 6);
    impatient.setInt("ipc.client.connect.max.retries", 0);
    impatient.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    impatient.setBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, false);
    try (YarnClient client = connect(impatient)) {
      return client.getNodeReports(NodeState.RUNNING);
    } catch (IOException | YarnException e) {
      throw new IOException("YARN's resource manager cannot be reached (is HADOOP_CONF_DIR right?): " + e.getMessage(), e);
    }
  }
}

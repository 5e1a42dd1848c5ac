import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Runs HDFS and YARN as the class path configures them. Its arguments are a file to make once they are ready, and YARN's number of nodes. */
public final class Cluster {
  public static void main(String[] args) throws Exception {
    // The daemons that have started would keep the JVM alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    DefaultMetricsSystem.setMiniClusterMode(true);
    Configuration hdfs = new HdfsConfiguration();
    NameNode.format(hdfs);
    NameNode names = NameNode.createNameNode(new String[0], hdfs);
    DataNode.createDataNode(new String[0], hdfs);

    ResourceManager resources = new ResourceManager();
    resources.init(new YarnConfiguration());
    resources.start();
    int nodes = Integer.parseInt(args[1]);
    for (int n = 0; n < nodes; n++) {
      Configuration own = new YarnConfiguration();
      for (String folder : new String[] {YarnConfiguration.NM_LOCAL_DIRS, YarnConfiguration.NM_LOG_DIRS}) {
        own.set(folder, own.get(folder) + "/" + n);
      }
      NodeManager node = new NodeManager();
      node.init(own);
      node.start();
    }

    while (names.getNamesystem().getNumLiveDataNodes() == 0 || resources.getResourceScheduler().getNumClusterNodes() < nodes) {
      Thread.sleep(50);
    }
    FileSystem.mkdirs(FileSystem.get(hdfs), new org.apache.hadoop.fs.Path("/tmp"), new FsPermission((short) 01777));
    FileSystem.mkdirs(FileSystem.get(hdfs), new org.apache.hadoop.fs.Path("/user"), new FsPermission((short) 01777));
    Files.createFile(Path.of(args[0]));
  }
}

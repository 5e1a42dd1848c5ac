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

/** Runs the four daemons of HDFS and YARN as the class path configures them, and makes a file once they are ready. */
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
    NodeManager node = new NodeManager();
    node.init(new YarnConfiguration());
    node.start();

    while (names.getNamesystem().getNumLiveDataNodes() == 0 || resources.getResourceScheduler().getNumClusterNodes() == 0) {
      Thread.sleep(50);
    }
    FileSystem.mkdirs(FileSystem.get(hdfs), new org.apache.hadoop.fs.Path("/tmp"), new FsPermission((short) 01777));
    FileSystem.mkdirs(FileSystem.get(hdfs), new org.apache.hadoop.fs.Path("/user"), new FsPermission((short) 01777));
    Files.createFile(Path.of(args[0]));
  }
}

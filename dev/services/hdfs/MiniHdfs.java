import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS in a folder until it is killed. Once it is ready, it writes conf/core-site.xml and then url. */
public final class MiniHdfs {
  public static void main(String[] args) throws Exception {
    Path work = Path.of(args[0]);
    Configuration server = new HdfsConfiguration();
    // Small blocks, so that test files have several.
    server.set("dfs.blocksize", "8m");
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(server, work.resolve("data").toFile()).build();
    cluster.waitActive();
    // The lock of a process that has died ends after five seconds, not sixty.
    cluster.setLeasePeriod(5_000, 1_200_000);
    org.apache.hadoop.fs.Path erasureCoded = new org.apache.hadoop.fs.Path("/erasure-coded");
    cluster.getFileSystem().mkdirs(erasureCoded);
    cluster.getFileSystem().setErasureCodingPolicy(erasureCoded, "RS-6-3-1024k");

    String url = "hdfs://127.0.0.1:" + cluster.getNameNodePort();
    Configuration client = new Configuration(false);
    client.set("fs.defaultFS", url);
    try (OutputStream out = Files.newOutputStream(work.resolve("conf/core-site.xml"))) {
      client.writeXml(out);
    }
    Files.move(Files.writeString(work.resolve("url.new"), url), work.resolve("url"));
    Thread.currentThread().join();
  }
}

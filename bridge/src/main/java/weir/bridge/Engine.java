package weir.bridge;

import org.apache.hadoop.conf.Configuration;

/** A session on one kind of cluster. */
public interface Engine {
  /** Returns the configuration of the cluster's file systems. */
  Configuration configuration();

  /** Estimates how many tasks run at once. */
  int slots() throws InterruptedException;

  /** Returns the URL of a folder on HDFS that is deleted with the session, or "". */
  default String sharedFolder() {
    return "";
  }

  /** Runs a job to its end, and kills it before throwing. Calls overlap. Each worker needs the {@link Access} bytes. */
  void run(Job job, byte[] access) throws Exception;

  void close() throws Exception;
}

package weir.bridge.yarn;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Resource;
import weir.bridge.Engine;
import weir.bridge.Job;
import weir.bridge.Settings;

/** What MapReduce and Tez share: a private folder on the cluster's file system, and jobs that are watched by polling. */
public abstract class YarnEngine implements Engine {
  public static final String JAR = "weir-bridge.jar";
  private static final long LEAST_POLL_MILLIS = 100;
  private static final long MOST_POLL_MILLIS = 3000;

  protected final Settings settings;
  protected final Configuration configuration;
  protected final FileSystem files;
  /** It holds the worker, the jar, and a mailbox for each job. */
  protected final Path folder;
  private final List<NodeReport> nodes;
  private final Timer toucher = new Timer(true);

  protected YarnEngine(Settings settings, Configuration configuration) throws IOException {
    this.settings = settings;
    this.configuration = configuration;
    nodes = ResourceManager.nodes(configuration);
    // Beside MapReduce's own folders, where every user may write.
    String staging = configuration.get("yarn.app.mapreduce.am.staging-dir", "/tmp/hadoop-yarn/staging");
    Path parent = new Path(staging, UserGroupInformation.getCurrentUser().getShortUserName() + "/.weir");
    files = parent.getFileSystem(configuration);
    folder = files.makeQualified(new Path(parent, UUID.randomUUID().toString()));
    FileSystem.mkdirs(files, folder, new FsPermission((short) 0700));
    removeAbandonedFolders();
    for (String name : new String[] {Settings.WORKER, JAR}) {
      files.copyFromLocalFile(new Path(new File(settings.folder, name).toURI()), new Path(folder, name));
    }
  }

  /** A session touches its folder every hour, so one that is a day old lost its JVM. */
  private void removeAbandonedFolders() throws IOException {
    for (FileStatus other : files.listStatus(folder.getParent())) {
      if (other.getModificationTime() < System.currentTimeMillis() - TimeUnit.DAYS.toMillis(1)) {
        files.delete(other.getPath(), true);
      }
    }
    toucher.schedule(new TimerTask() {
      @Override
      public void run() {
        try {
          files.setTimes(folder, System.currentTimeMillis(), -1);
        } catch (IOException e) {
          e.printStackTrace();
        }
      }
    }, TimeUnit.HOURS.toMillis(1), TimeUnit.HOURS.toMillis(1));
  }

  /** A job on the cluster. */
  public interface Submitted {
    /** Returns true once it has succeeded, and throws Failed once it never will. */
    boolean poll() throws Exception;

    void kill() throws Exception;
  }

  /** The end of a job, with the engine's diagnostics. */
  public static final class Failed extends Exception {
    public Failed(String diagnostics) {
      super(diagnostics);
    }
  }

  /** Submits a job, whose tasks need the credentials. */
  protected abstract Submitted submit(Job job, Mailbox mailbox, Credentials credentials) throws Exception;

  @Override
  public void run(Job job, byte[] access) throws Exception {
    Mailbox mailbox = new Mailbox(new Path(folder, "job-" + job.number), configuration);
    Credentials credentials = new Credentials();
    credentials.addSecretKey(YarnAttempt.ACCESS, access);
    try {
      mailbox.create(job);
      watch(job, mailbox, submit(job, mailbox, credentials));
    } finally {
      mailbox.delete();
    }
  }

  private static void watch(Job job, Mailbox mailbox, Submitted submitted) throws Exception {
    long start = System.nanoTime();
    boolean ended = false;
    try {
      while (!ended) {
        // A job is seen to end within a fiftieth of its time.
        long elapsed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        job.pause(Math.min(Math.max(elapsed / 50, LEAST_POLL_MILLIS), MOST_POLL_MILLIS));
        ended = submitted.poll();
        mailbox.collect(job);
      }
    } catch (Failed e) {
      ended = true;
      mailbox.collect(job);
      throw mailbox.explain(e.getMessage());
    } finally {
      if (!ended) {
        submitted.kill();
      }
    }
  }

  /** Returns how many containers of a size the cluster's nodes hold. */
  protected int slots(Container container, int cores) {
    long slots = 0;
    for (NodeReport node : nodes) {
      Resource room = node.getCapability();
      slots += Math.min(room.getMemorySize() / container.size, room.getVirtualCores() / cores);
    }
    return (int) Math.max(1, slots);
  }

  @Override
  public String sharedFolder() {
    return files.getUri().getScheme().equals("hdfs") ? new Path(folder, "shared").toString() : "";
  }

  @Override
  public Configuration configuration() {
    return configuration;
  }

  @Override
  public void close() throws Exception {
    toucher.cancel();
    files.delete(folder, true);
  }
}
